#pragma once

#include <utility>

#include "base/text.hpp"
#include "shell/fields.hpp"

namespace driftgate::shell {

/// What one reading of a script takes for granted. A run of helm that it does not reach is skipped in that case.
enum class Assumption {
  kNone,
  kSameVersion,   ///< The published version is the installed one.
  kOlderVersion,  ///< It is older.
  kHealthy,       ///< The release is deployed, and its upgrade succeeds.
};

/// Follows every way through a script at once, and notes each run of helm.
class Interpreter {
 public:
  explicit Interpreter(Assumption assumption = Assumption::kNone) : assumption_(assumption) {}

  std::vector<HelmRun> helm_runs(const Strings& command, const ShellSurroundings& surroundings);
  Values words_of(const Statement& simple, const ShellSurroundings& surroundings);

 private:
  /// What depends on the place of a command, and not on the way there.
  struct Context {
    bool is_bash = false;  ///< Else dash, ash or bash: only what all three do is known.
    bool is_tested = false;
    bool is_in_loop = false;
    size_t function_scope = 0;  ///< One more than its index in State::hidden.
    bool may_return = false;
    std::optional<Value> input;
  };
  /// Restores the context at the end of a block.
  class Nested {
   public:
    explicit Nested(Interpreter& owner) : owner_(owner), outer_(owner.context_) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { owner_.context_ = std::move(outer_); }

   private:
    Interpreter& owner_;
    Context outer_;
  };
  struct Assignment {
    std::string name;
    bool appends = false;
    bool is_array = false;
    Values items;
  };
  using Action = std::function<Outcome(State)>;

  // interpreter.cpp: compound commands.
  void spend(size_t bytes);
  void descend();
  Outcome run(const Statement& node, State state);
  Outcome run_bare(const Statement& node, State state);
  Outcome run_tested(const Statement& node, State state);
  Outcome run_list(const Statement& node, State state);
  Outcome run_and_or(const Statement& node, State state);
  Outcome run_if(const Statement& node, State state);
  Outcome run_case(const Statement& node, State state);
  Outcome run_pipeline(const Statement& node, State state);
  Outcome run_for(const Statement& node, State state);
  Outcome run_while(const Statement& node, State state);
  std::optional<State> run_round(const Statement& body, State state, Outcome& after);
  void repeat(State state, int exact_rounds, const std::function<std::optional<State>(State)>& round);

  // commands.cpp: simple commands, functions and subshells.
  Outcome redirected(const Statement& node, State state, const Action& action);
  Outcome run_simple(const Statement& node, State state);
  Outcome run_assignments(const Statement& node, size_t count, const Values& words, State state);
  Outcome run_words(const Values& words, State state);
  Outcome in_process(const State& parent, State child, const Action& action);
  Value output_of(const Statement& commands, State& state);
  Outcome run_code(const Value& code, const std::string& what, State state);
  /// For code that is not understood. No variable is known from here on, and each run of helm in the script is in
  /// doubt.
  void doubt(const std::string& what);
  Outcome give_up(const std::string& what, State state, unsigned origins = 0);
  void stop_sharing_input();

  // expansion.cpp
  Pieces expand(const Word& word, State& state, bool is_assignment = false);
  Values expand_all(const std::vector<Word>& words, State& state);
  Pieces expand_parameter(const Part& part, State& state);
  Pieces expand_default(const Part& part, const Variable& variable, Pieces own, State& state);
  Value expand_arithmetic(const Word& word, State& state);
  Assignment expand_assignment(const Word& word, State& state);

  // comparisons.cpp
  Truth assumed(const Value& left, const std::string& sign, const Value& right, bool is_whole = false) const;
  Truth test(const Values& words, const State& state);
  Outcome run_unknown_program(const Values& words, State state) const;
  Outcome run_filter(const std::string& name, const Values& words, State state);
  Outcome answer_of_helm(const Values& words, State state) const;
  Outcome run_comparison(const Statement& node, State state);

  // builtins.cpp
  Outcome run_builtin(const Values& words, State state);
  Outcome run_jump(const Values& words, State state);
  Outcome run_cd(const Values& words, State state) const;
  Outcome run_source(const Values& words, State state);
  Outcome run_trap(const Values& words, State state);
  std::optional<State> run_trap_action(const Value& code, State state);

  // variables.cpp: the built-in commands that set variables and arguments.
  void assign(Assignment assignment, State& state);
  Outcome run_declaration(const Values& words, std::vector<Assignment> assignments, State state);
  Outcome run_set(const Values& words, State state);
  static Outcome run_shift(const Values& words, State state);
  Outcome run_unset(const Values& words, State state);
  Outcome run_read(const Values& words, State state);

  // programs.cpp
  Outcome run_program(const Values& words, State state);
  Outcome run_named_program(const Values& words, State state);
  Outcome run_other_program(const Values& words, State state);
  Outcome run_wrapped(const std::string& wrapper, Values command, State state);
  Outcome run_env(const Values& words, const State& state);
  Outcome run_shell(const Values& words, const State& state);
  Outcome run_script(const Value& shell, const Value& text, const Values& arguments, const State& state, State child);
  Outcome run_helm(const Values& words, State state);

  // files.cpp
  std::optional<std::string> mounted(const Value& path, const State& state);
  Value content_of(const Value& path, const State& state);
  void write(const Value& path, const Value& content, State& state);
  void note_effects(const std::string& name, const Values& words, State& state);

  Assumption assumption_;
  Context context_;
  std::vector<HelmRun> runs_;
  std::map<std::string, Statement> scripts_;  ///< Functions point into them.
  Values traps_;
  std::string doubt_;
  std::string unreadable_;  ///< Code that is not understood, and that mentions helm.
  size_t writes_ = 0;
  bool distrusts_files_ = false;  ///< A file may change unseen: through a link, or by a command in the background.
  std::string kubeconfig_change_;
  size_t spent_ = 0;
  int depth_ = 0;
};

inline Values after(const Values& words, size_t count) {
  return {words.begin() + static_cast<std::ptrdiff_t>(std::min(count, words.size())), words.end()};
}

Outcome printing(const Value& text, Truth succeeds, State state);
bool is_declaration(std::string_view name);
/// Programs that run none of their arguments.
bool is_plain_tool(const std::string& name);
/// `path` as seen from `directory`.
Value path_from(const Value& directory, const Value& path);

}  // namespace driftgate::shell
