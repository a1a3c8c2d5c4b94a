#include "model/upgrader.hpp"

#include "merge/owners.hpp"

namespace driftgate {

PausedBy Upgrader::paused_by() const {
  if (!suspended) return PausedBy::kNobody;
  return owned_by_us && other_owner.empty() && !chart_suspends ? PausedBy::kDriftgate : PausedBy::kOther;
}

Upgrader read_upgrader(const Json& cron_job) {
  Upgrader upgrader{.ref = reference_to(cron_job),
                    .uid = text_at(cron_job, {"metadata", "uid"}),
                    .resource_version = text_at(cron_job, {"metadata", "resourceVersion"}),
                    .suspended = flag_at(cron_job, {"spec", "suspend"}),
                    .paused_at = parse_time(text_at(cron_job, {"metadata", "annotations", kPausedAtAnnotation})),
                    .paused_reason = text_at(cron_job, {"metadata", "annotations", kPausedReasonAnnotation})};
  for (const Owner& owner : owners_of(cron_job, field_path({"spec", "suspend"}))) {
    if (owner.manager == kOwnManager) {
      upgrader.owned_by_us = true;
    } else {
      upgrader.other_owner = owner.manager;
    }
  }
  return upgrader;
}

}  // namespace driftgate
