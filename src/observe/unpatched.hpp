#pragma once

#include "model/snapshot.hpp"
#include "observe/cluster.hpp"

namespace driftgate {

/// Sets `unpatched` on each live object that lacks it: the manifest is laid over live, outsiders' additions
/// are taken away, and the server defaults and admits the result in dry-run. That leaves no difference that
/// is only a default, a spelling or a webhook's work.
void find_unpatched(Cluster& cluster, Snapshot& snapshot);

/// A dry-run that turns `live` into `wanted`.
ApiRequest dry_run_edit(Cluster& cluster, const ReleaseObject& object, const Json& wanted);

}  // namespace driftgate
