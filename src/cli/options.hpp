#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>

#include "kube/connection.hpp"
#include "observe/request.hpp"

namespace driftgate {

/// The exit codes of the contract.
inline constexpr int kExitOk = 0;
inline constexpr int kExitError = 1;
inline constexpr int kExitHold = 2;

enum class Verb : uint8_t {
  kPlan,
  kReconcile,
  kStatus,
  kAccept,
  kHold,
  kResume,
  kKeep,
  kNetpolDiff,
  kNetpolCheck,
  kChartCheck
};

struct Options {
  Verb verb = Verb::kPlan;
  SignInOptions sign_in;
  Request request;
  bool all_namespaces = false;
  bool as_upgrader = false;
  int64_t shard = 0;
  int64_t shards = 1;
  size_t jobs = 2;
  std::string policy_file;
  std::string output = "text";
  bool verbose = false;
  bool guard = false;
  std::string report_dir;
  std::string webhook_url_file;
  std::string webhook_format = "json";
  std::string pushgateway;
  std::chrono::milliseconds timeout = std::chrono::minutes(2);

  std::string finding;
  std::string reason;
  std::optional<std::chrono::milliseconds> accept_for;

  Strings paths;
  std::string from;  ///< `netpol check` has its other end in `request.to`.
  std::string port;
  std::string against;
};

/// The options, or the exit code where there is nothing more to do: help was shown, or a mistake.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace driftgate
