#pragma once

#include "kube/cluster.hpp"
#include "kube/network_objects.hpp"
#include "model/policy.hpp"
#include "model/scenario.hpp"
#include "traffic/reach.hpp"

namespace driftgate::traffic {

/// What bears on the release's connections and is not part of it.
struct Surroundings {
  kube::NetworkObjects objects;
  std::set<std::string> readable;        ///< Of the namespaces concerned, those whose policies are all known.
  std::set<std::string> with_workloads;  ///< Those whose workloads are all known.
  std::string server_version;
};

/// Reads the policies, namespaces and workloads that bear on connections in `namespaces`, with the policies as far as
/// `reach`. Where it may not list them everywhere, it tries the namespaces that their policies name. Objects whose
/// identity is in `left_out` are left out. Lacking a right is no error: it is listed in `skipped`.
Surroundings read_surroundings(kube::Cluster& cluster, const std::set<std::string>& namespaces,
                               const std::set<std::string>& left_out, std::vector<Skipped>& skipped,
                               const Reach& reach = {});

/// Whether a patch, the upgrade or the policy bears on connections.
bool connections_are_at_stake(const Scenario& scenario, const Policy& policy);

/// Those of a release, and of the flows that the policy names. Policies are read as far as its changes reach, or
/// `everywhere`.
Surroundings surroundings_of(kube::Cluster& cluster, const Scenario& scenario, const Policy& policy, bool everywhere,
                             std::vector<Skipped>& skipped);

}  // namespace driftgate::traffic
