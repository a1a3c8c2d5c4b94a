#pragma once

#include <functional>
#include <vector>

#include "cli/session.hpp"

namespace driftgate {

using ReleasePlanner = std::function<Plan(Cluster&, const Settings&)>;

/// Plans each release of the session's shard, a few at a time, each within its share of the session's time. The plans
/// are in the order of the upgraders. What goes wrong for one release is an error in its plan.
std::vector<Plan> plan_each_release(Session& session, const Options& options, const Deadline& whole_run,
                                    const ReleasePlanner& planner);

}  // namespace driftgate
