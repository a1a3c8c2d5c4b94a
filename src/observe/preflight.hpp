#pragma once

#include "observe/cluster.hpp"
#include "observe/settings.hpp"

namespace driftgate {

/// Gathers what the pre-flight checks need, once the upgrade is predicted and before Secrets are sealed.
void observe_preflight(Cluster& cluster, const Settings& settings, Snapshot& snapshot);

}  // namespace driftgate
