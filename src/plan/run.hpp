#pragma once

#include "plan/release.hpp"
#include "plan/session.hpp"

namespace driftgate {

/// What `reconcile` adds to a run. Both may be called on several threads.
struct Follower {
  /// Acts on a release as soon as it is judged. `turns` is as for a ReleasePlanner.
  std::function<void(Cluster&, const Settings&, Planned&, int64_t turns)> act;
  /// For each upgrader that a run which does not end has not dealt with, unless the policy leaves those alone.
  std::function<void(ApiClient&, const Upgrader&)> last_resort;
};

struct Run {
  Report report;
  GivenPolicy given;
};

/// Plans every release in the scope, by `planning`. What goes wrong is among the errors of the report.
Run plan_all(const Scope& scope, Time now, const Deadline& planning, const Deadline& whole_run,
             const Follower* follower);

}  // namespace driftgate
