#include "kube/pods.hpp"

#include "netpol/selector.hpp"

namespace driftgate::kube {

std::optional<Pod> pod_of(const Json& object) {
  const Json& pod = pod_template(object);
  if (pod.is_null()) return std::nullopt;
  const auto is_claim = [](const Json& volume) { return volume.contains("persistentVolumeClaim"); };
  return Pod{reference_to(object), netpol::labels_at(pod, {"metadata", "labels"}), at(pod, {"spec"}),
             !list_at(object, {"spec", "volumeClaimTemplates"}).empty() ||
                 std::ranges::any_of(list_at(pod, {"spec", "volumes"}), is_claim),
             &pod == &object && !list_at(object, {"metadata", "ownerReferences"}).empty()};
}

OutsidePods read_outside_pods(Cluster& cluster, const Scenario& scenario, const std::string& namespace_name) {
  OutsidePods found;
  const auto take = [&](const Json& object) {
    const auto pod = pod_of(object);
    const bool has_ended = is_one_of(text_at(object, {"status", "phase"}), {"Succeeded", "Failed"});
    if (pod && !has_ended && scenario.find(pod->object) == nullptr) found.pods.push_back(*pod);
    return false;
  };
  const auto list = [&](const auto& kind) {
    return ListRequest{api_path(kind.first, kind.second, namespace_name), kind.second, false, take};
  };
  const auto lists = cluster.api().list_if_allowed(mapped(kWorkloadKinds, list));
  for (size_t i = 0; i < lists.size(); ++i) {
    const auto& [api_version, plural] = kWorkloadKinds.at(i);
    if (!lists[i]) found.missing.push_back({"list", ObjectRef{api_version}.group(), plural, namespace_name});
  }
  return found;
}

}  // namespace driftgate::kube
