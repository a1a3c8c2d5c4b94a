#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "model/object.hpp"

namespace driftgate {

inline constexpr std::string_view kPausedAtAnnotation = "driftgate/paused-at";
inline constexpr std::string_view kPausedReasonAnnotation = "driftgate/paused-reason";

enum class PausedBy : uint8_t { kNobody, kDriftgate, kOther };

/// The CronJob that runs `helm upgrade`, and the state of its switch.
struct Upgrader {
  ObjectRef ref;
  std::string uid;
  std::string resource_version;
  bool suspended = false;
  bool chart_suspends = false;    ///< Shipped says `suspend: true`.
  bool owned_by_us = false;       ///< driftgate owns `spec.suspend`.
  std::string other_owner;        ///< Another manager that owns it.
  std::optional<Time> paused_at;  ///< From driftgate's annotations, which can outlive its pause.
  std::string paused_reason;
  std::string running_job;

  PausedBy paused_by() const;
  /// Whether anything of driftgate's is on the CronJob.
  bool is_marked() const { return owned_by_us || paused_at || !paused_reason.empty(); }
};

/// All but `chart_suspends` and `running_job`, which the CronJob itself does not tell.
Upgrader read_upgrader(const Json& cron_job);

}  // namespace driftgate
