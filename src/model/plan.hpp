#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace driftgate {

/// From the mildest up.
enum class Verdict : uint8_t { kPermit, kUnknown, kHold };

enum class GateAction : uint8_t { kNone, kPause, kResume };

std::string to_string(Verdict verdict);
std::string to_string(GateAction action);

/// What is to be done with the upgrader's switch.
struct GateDecision {
  /// How the switch stands to the verdict.
  enum class Case : uint8_t {
    kNoUpgrader,
    kRuns,  ///< Permitted, and not paused.
    kPause,
    kPauseAgain,  ///< Someone undid driftgate's pause.
    kStaysPaused,
    kResume,
    kOthersPause,    ///< Not driftgate's to lift.
    kLeftOnUnknown,  ///< By `onUnknown: leave`.
    kDeferred,       ///< It should move, but an upgrade is in progress.
    kFailed,         ///< It should have moved, and did not.
  };
  Case situation = Case::kNoUpgrader;
  std::string reason;  ///< For the CronJob's annotation, while it is paused.

  GateAction action() const;
};

struct Plan {
  Subject subject;
  Verdict verdict = Verdict::kUnknown;
  GateDecision gate;
  std::vector<Finding> findings;  ///< The gravest first.
  Strings notes;                  ///< Things to know that are not findings.
  std::vector<Skipped> skipped;
  std::vector<Error> errors;
};

struct Report {
  Time generated_at;
  bool carried_out = false;  ///< By `reconcile`; `--plan` only says what would be done.
  std::vector<Plan> releases;

  /// Hold outranks unknown, which outranks permit.
  Verdict verdict() const;
};

}  // namespace driftgate
