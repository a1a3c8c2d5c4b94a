#pragma once

#include "model/snapshot.hpp"
#include "observe/cluster.hpp"

namespace driftgate {

/// Sets each object's `upgrade`: sends, in dry-run, the very request that Helm would send. A denial by RBAC is only
/// recorded: observe_rights decides what it means.
void predict_upgrade(Cluster& cluster, Snapshot& snapshot);

/// Those requests, by the index of their object.
std::map<size_t, ApiRequest> upgrade_dry_runs(Cluster& cluster, Snapshot& snapshot);

/// Sets each object's `rollback`, from the pending revision to the deployed one.
void predict_rollback(Cluster& cluster, Snapshot& snapshot, ApplyMethod method);

}  // namespace driftgate
