#pragma once

#include <variant>

#include "plan/session.hpp"
#include "reconcile/publish.hpp"

namespace driftgate::cli {

/// The exit codes of the contract.
inline constexpr int kExitOk = 0;
inline constexpr int kExitError = 1;
inline constexpr int kExitHold = 2;

enum class Verb : uint8_t {
  kPlan,
  kUpgrade,
  kHelm,
  kDrift,
  kAdopt,
  kReconcile,
  kStatus,
  kAccept,
  kHold,
  kResume,
  kKeep,
  kNetpolDiff,
  kNetpolCheck,
  kChartCheck,
  kCompletion
};

struct Options {
  Verb verb = Verb::kPlan;
  plan::Scope scope;
  reconcile::Audience audience;
  std::string output = "text";
  bool verbose = false;
  bool diff = false;
  bool shows_values = false;
  bool guard = false;
  std::string report_dir;
  Strings helm_words;

  Strings findings;
  std::string reason;
  std::optional<std::chrono::milliseconds> how_long;
  bool withdraws = false;
  bool takes_over = false;
  bool last_hold = false;
  std::optional<std::chrono::milliseconds> max_age;

  Strings paths;
  std::string from;  ///< `netpol check` has its other end in `scope.request.to`.
  std::string port;
  std::string against;
};

/// The options, or the exit code where there is nothing more to do: help was shown, or a mistake.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace driftgate::cli
