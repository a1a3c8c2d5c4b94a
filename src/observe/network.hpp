#pragma once

#include <set>
#include <string>

#include "model/snapshot.hpp"
#include "observe/cluster.hpp"

namespace driftgate {

/// Reads the policies, namespaces and workloads that bear on connections in `namespaces`: everywhere where it
/// may, else in those and in the ones that their policies name. Objects whose identity is in `left_out` are
/// left out. Lacking a right is no error: it is listed in `skipped`.
Surroundings read_surroundings(Cluster& cluster, const std::set<std::string>& namespaces,
                               const std::set<std::string>& left_out, std::vector<Skipped>& skipped);

/// Sets the Snapshot's surroundings, if a patch, the upgrade or the policy bears on connections, or if `always`.
void observe_network(Cluster& cluster, bool always, Snapshot& snapshot);

}  // namespace driftgate
