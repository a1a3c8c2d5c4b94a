#pragma once

#include "shell/syntax.hpp"
#include "shell/value.hpp"

namespace driftgate::shell {

enum class Truth { kNo, kYes, kMaybe };

inline Truth truth(bool holds) { return holds ? Truth::kYes : Truth::kNo; }
inline Truth either(Truth one, Truth other) { return one == other ? one : Truth::kMaybe; }
inline Truth negated(Truth value) { return value == Truth::kMaybe ? value : truth(value == Truth::kNo); }

struct Variable {
  Values items;  ///< One, unless it is an array or unset.
  Truth set = Truth::kYes;
  Truth exported = Truth::kNo;
  bool is_array = false;
  bool is_read_only = false;

  /// What $NAME gives.
  Value value() const;
  bool operator==(const Variable&) const = default;
};

/// A variable of which nothing is known.
Variable any_variable(const std::string& what, unsigned origins = 0);

/// What is true of a shell at one place in a script, whichever way it came there.
struct State {
  using Scope = std::map<std::string, Variable>;

  const ShellSurroundings* surroundings = nullptr;
  /// Those that the script has touched. Shared, since states are copied at every branch.
  std::map<std::string, std::shared_ptr<const Variable>> variables;
  std::vector<Scope> hidden;                          ///< For each call, what its local variables hide.
  std::map<std::string, const Statement*> functions;  ///< Null where that depends on the way.
  Value script;                                       ///< $0
  Values arguments;
  Value directory;
  std::map<std::string, Value> files;  ///< As HelmRun::written.
  Value output = unknown("the script's output");
  Truth exports_all = Truth::kNo;
  bool has_succeeded = false;  ///< $? is 0.

  Variable get(const std::string& name) const;
  void put(const std::string& name, Variable variable);
  void forget(const std::string& name, const std::string& what, unsigned origins = 0);
  void leave_scope();
  /// What a program that this shell starts inherits.
  State inherited() const;

  /// Keeps what is true of the other too.
  void merge(const State& other);
  /// About what a copy costs, in bytes.
  size_t size() const;
  bool operator==(const State& other) const;
};

/// How a command ends.
struct Ending {
  enum class Jump { kNone, kBreak, kContinue, kReturn, kExit };
  Jump jump = Jump::kNone;
  bool failed = false;

  auto operator<=>(const Ending&) const = default;
};

inline constexpr Ending kSuccess;
inline constexpr Ending kFailure{.failed = true};

/// The state for each way in which a command may end.
struct Outcome {
  std::map<Ending, State> states;

  void add(Ending ending, State state);
  void add(Outcome other);
  std::optional<State> take(Ending ending);
  /// Takes the state in which the next command starts.
  std::optional<State> take_next();
  /// Makes the endings with this jump ordinary ones.
  void land(Ending::Jump jump);
};

Outcome ended(Truth succeeds, State state, Ending::Jump jump = Ending::Jump::kNone);
void merge_into(std::optional<State>& state, std::optional<State> other);

}  // namespace driftgate::shell
