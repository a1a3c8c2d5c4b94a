#pragma once

#include "kube/cluster.hpp"
#include "model/scenario.hpp"
#include "netpol/box.hpp"

namespace driftgate::kube {

/// By API version and plural.
inline constexpr auto kWorkloadKinds = std::to_array<std::pair<const char*, const char*>>({{"apps/v1", "deployments"},
                                                                                           {"apps/v1", "statefulsets"},
                                                                                           {"apps/v1", "daemonsets"},
                                                                                           {"batch/v1", "cronjobs"},
                                                                                           {"v1", "pods"}});

/// A live pod, or the template of a workload.
struct Pod {
  ObjectRef object;
  netpol::Labels labels;
  Json spec;
  bool has_storage = false;
  bool is_copy = false;  ///< A live pod that a workload has made from its template.
};

/// Nothing where the object has no pod template.
std::optional<Pod> pod_of(const Json& object);

/// The pods and workloads in one namespace that are not objects of the release. Those that have ended are left out.
struct OutsidePods {
  std::vector<Pod> pods;
  std::vector<RbacAccess> missing;  ///< The rights that it would take to see them all.
};

OutsidePods read_outside_pods(Cluster& cluster, const Scenario& scenario, const std::string& namespace_name);

}  // namespace driftgate::kube
