#include "kube/references.hpp"

namespace driftgate::kube {
namespace {

bool is_provided_by_cluster(const ObjectRef& ref) {
  if (ref.kind == "ServiceAccount") return ref.name == "default";
  if (ref.kind == "PriorityClass") return is_one_of(ref.name, {"system-cluster-critical", "system-node-critical"});
  return ref.kind == "ConfigMap" && is_one_of(ref.name, {"kube-root-ca.crt", "openshift-service-ca.crt"});
}

class ReferenceCollector {
 public:
  ReferenceCollector(const Json& object, bool with_optional)
      : object_(object), home_(reference_to(object).namespace_name), with_optional_(with_optional) {}

  std::vector<Reference> collect() && {
    if (reference_to(object_).is("", "ServiceAccount")) add_pull_secrets(object_, "");
    const Json& pod = at(pod_template(object_), {"spec"});
    const std::string prefix = pod_spec_prefix(object_);
    add_pull_secrets(pod, prefix);
    const char* account = pod.contains("serviceAccountName") ? "serviceAccountName" : "serviceAccount";
    add({{"v1", "ServiceAccount", home_, text_at(pod, {account})}, "", prefix + account});
    add({{"scheduling.k8s.io/v1", "PriorityClass", "", text_at(pod, {"priorityClassName"})},
         "",
         prefix + "priorityClassName"});
    add({{"node.k8s.io/v1", "RuntimeClass", "", text_at(pod, {"runtimeClassName"})}, "", prefix + "runtimeClassName"});
    for (const PlacedContainer& container : placed_containers(object_)) {
      add_environment(container);
      for (const Json& mount : list_at(*container.spec, {"volumeMounts"})) mounted_.push_back(text_at(mount, {"name"}));
    }
    for (const Json& volume : list_at(pod, {"volumes"})) {
      add_volume(volume, prefix + "volumes[name=" + text_at(volume, {"name"}) + "]");
    }
    return std::move(found_);
  }

 private:
  void add(Reference reference) {
    if (reference.to.name.empty() || is_provided_by_cluster(reference.to)) return;
    const auto same =
        std::ranges::find_if(found_, [&](const Reference& other) { return other.names_the_same(reference); });
    if (same == found_.end()) found_.push_back(std::move(reference));
  }

  void add_pull_secrets(const Json& holder, const std::string& prefix) {
    for (const Json& secret : list_at(holder, {"imagePullSecrets"})) {
      const std::string name = text_at(secret, {"name"});
      add({{"v1", "Secret", home_, name}, "", prefix + "imagePullSecrets[name=" + name + "]", true});
    }
  }

  /// `source` has a name, and may have a key or items.
  void add_source(const char* kind, const Json& source, const std::string& path) {
    if (flag_at(source, {"optional"}) && !with_optional_) return;
    const ObjectRef to{"v1", kind, home_, text_at(source, {source.contains("secretName") ? "secretName" : "name"})};
    if (list_at(source, {"items"}).empty()) add({to, text_at(source, {"key"}), path});
    for (const Json& item : list_at(source, {"items"})) add({to, text_at(item, {"key"}), path});
  }

  void add_environment(const PlacedContainer& container) {
    for (const Json& source : list_at(*container.spec, {"envFrom"})) {
      add_source("Secret", at(source, {"secretRef"}), container.path + ".envFrom");
      add_source("ConfigMap", at(source, {"configMapRef"}), container.path + ".envFrom");
    }
    for (const Json& variable : list_at(*container.spec, {"env"})) {
      const std::string path = container.path + ".env[name=" + text_at(variable, {"name"}) + "]";
      add_source("Secret", at(variable, {"valueFrom", "secretKeyRef"}), path);
      add_source("ConfigMap", at(variable, {"valueFrom", "configMapKeyRef"}), path);
    }
  }

  void add_volume(const Json& volume, const std::string& path) {
    // A StatefulSet's claim template takes the place of the volume with its name.
    for (const Json& claim : list_at(object_, {"spec", "volumeClaimTemplates"})) {
      if (at(claim, {"metadata", "name"}) == at(volume, {"name"})) return;
    }
    std::vector<Json> sources = list_at(volume, {"projected", "sources"});
    sources.push_back(volume);
    // The kubelet passes over a volume that no container mounts. The scheduler waits for its claim all the same.
    if (!is_listed(text_at(volume, {"name"}), mounted_)) sources.clear();
    for (const Json& source : sources) {
      add_source("Secret", at(source, {"secret"}), path);
      add_source("ConfigMap", at(source, {"configMap"}), path);
    }
    add({{"v1", "PersistentVolumeClaim", home_, text_at(volume, {"persistentVolumeClaim", "claimName"})}, "", path});
  }

  const Json& object_;
  std::string home_;
  bool with_optional_;
  Strings mounted_;
  std::vector<Reference> found_;
};

}  // namespace

std::vector<Reference> required_references(const Json& object) { return ReferenceCollector(object, false).collect(); }

std::vector<Reference> all_references(const Json& object) { return ReferenceCollector(object, true).collect(); }

Strings data_keys(const Json& object) {
  Strings keys;
  for (const char* field : {"data", "stringData", "binaryData"}) {
    for (const auto& [key, value] : map_at(object, {field})) keys.push_back(key);
  }
  return keys;
}

std::string pod_spec_prefix(const Json& workload) {
  if (&pod_template(workload) == &workload) return "spec.";
  return at(workload, {"spec", "jobTemplate"}).is_null() ? "spec.template.spec."
                                                         : "spec.jobTemplate.spec.template.spec.";
}

std::vector<PlacedContainer> placed_containers(const Json& workload) {
  std::vector<PlacedContainer> containers;
  for (const char* list : {"initContainers", "containers"}) {
    for (const Json& container : list_at(pod_template(workload), {"spec", list})) {
      const std::string name = text_at(container, {"name"});
      containers.push_back({&container, name, pod_spec_prefix(workload) + list + "[name=" + name + "]"});
    }
  }
  return containers;
}

}  // namespace driftgate::kube
