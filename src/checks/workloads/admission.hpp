#pragma once

#include "checks/workloads/inventory.hpp"
#include "kube/server.hpp"

// Ways to learn what admission makes of a workload's pods.
namespace driftgate::checks::workloads {

/// A dry-run of the pod that a controller would make from `version` of the workload. It leaves out an account or a
/// class that is known to be absent: the upgrade makes that first, or it is a dangling reference.
kube::ApiRequest pod_dry_run(Inventory& inventory, const ReleaseObject& workload, const Json& version);

/// Why these LimitRanges and ResourceQuotas refuse a pod with that spec, however few others run; empty if they do not.
std::string refusal_by_limits(const Json& pod, const std::vector<Json>& limits);

/// Whether the server refuses a pod only because other pods use the quota. Old pods give way as new ones come.
bool is_quota_in_use(std::string_view servers_words);

/// The parts of a pod's spec that limits judge, and those that Pod Security does. Each is equal where those parts are.
Json resources_of(const Json& pod);
Json security_of(const Json& pod);

/// How strictly a Namespace enforces Pod Security: from 0 for `privileged` to 2 for `restricted`, or -1 with no label.
int enforced_level(const Json& name_space);

/// Why Pod Security refuses the pods of a workload, by the warnings on the workload's own dry-run; empty if it does
/// not, and nothing if they do not tell. `name_space` is null where it may not be read.
std::optional<std::string> refusal_by_pod_security(const Json& pod, const Strings& warnings, const Json* name_space);

}  // namespace driftgate::checks::workloads
