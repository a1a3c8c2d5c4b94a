#pragma once

#include "plan/fleet.hpp"

namespace driftgate::plan {

/// What a run does with each upgrader. Both may be called on several threads.
struct RunHooks {
  Visitor visit = [](const Visit& one) { return asked_plans(one, plan_upgrader(one)); };
  /// For each upgrader that a run which does not end has not dealt with, unless the policy leaves those alone.
  std::function<void(kube::ApiClient&, const source::Switch&)> last_resort;
};

struct Run {
  Report report;
  GivenPolicy given;
};

/// Visits every upgrader in the scope, by `planning`. What goes wrong is among the errors of the report.
Run plan_all(const Scope& scope, const Deadline& planning, const Deadline& whole_run, const RunHooks& hooks = {});

}  // namespace driftgate::plan
