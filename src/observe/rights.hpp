#pragma once

#include "model/snapshot.hpp"
#include "observe/cluster.hpp"

namespace driftgate {

/// Finds what the upgrader's account may not do in this upgrade, and what the upgrade takes from driftgate's own.
/// It also settles each dry-run that was denied to the caller: as the upgrader's lack, as a right that the upgrade
/// grants in time, or as an error. `cron_job` is null where there is no upgrader.
void observe_rights(Cluster& cluster, const Json& cron_job, Snapshot& snapshot);

}  // namespace driftgate
