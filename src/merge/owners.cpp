#include "merge/owners.hpp"

namespace driftgate::merge {
namespace {

/// Of driftgate's own, in an entry of managedFields that it has read.
constexpr const char* kEmbedsHelm = "driftgate/embeds-helm";

/// Helm notes the time when it starts, and its hooks may run before it writes an object.
constexpr std::chrono::minutes kLongestRunOfHelm{10};

/// "terraform-provider-helm_v2.12.1" is the same program in each version.
std::string without_version(const std::string& manager) {
  return manager.substr(0, manager.find_first_of("0123456789"));
}

const Json& owned_child(const Json& fields, const Step& step) {
  if (!step.is_element()) return at(fields, {"f:" + step.field});
  if (!step.key.is_object()) return at(fields, {"v:" + to_text(step.key)});
  for (const auto& [name, child] : map_at(fields, {})) {
    if (name.starts_with("k:") && step.selects(parse_json_or_null(name.substr(2)))) return child;
  }
  return at(fields, {"k:"});
}

}  // namespace

bool Owner::is_control_plane() const {
  return is_one_of(manager, {"kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet", "k3s", "k0s",
                             "kubelite", "clusterrole-aggregation-controller", "openshift-controller-manager",
                             "cluster-policy-controller"}) ||
         manager.ends_with("cloud-controller-manager") || manager.starts_with("openshift.io/");
}

bool is_scale_field(const Path& path) {
  return path.size() == 2 && path[0].field == "spec" && path[1].field == "replicas";
}

std::vector<Owner> owners_of(const Json& object, const Path& path) {
  std::vector<Owner> exact;
  std::vector<Owner> around;
  for (const Json& entry : list_at(object, {"metadata", "managedFields"})) {
    if (text_at(entry, {"subresource"}) == "status") continue;
    const Json* fields = &at(entry, {"fieldsV1"});
    size_t depth = 0;
    while (depth < path.size() && !fields->empty()) fields = &owned_child(*fields, path[depth++]);
    if (fields->is_null() || (depth == 0 && !path.empty())) continue;
    (depth == path.size() ? exact : around)
        .push_back({.manager = text_at(entry, {"manager"}),
                    .applied = text_at(entry, {"operation"}) == "Apply",
                    .whole = fields->empty() || fields->contains("."),
                    .time = parse_time(text_at(entry, {"time"})),
                    .embeds_helm = entry.contains(kEmbedsHelm)});
  }
  return exact.empty() ? around : exact;
}

void mark_embedded_helm(SharedJson& object, Time last_revision) {
  for (const Owner& writer : owners_of(object, field_path({"metadata", "annotations", "meta.helm.sh/release-name"}))) {
    if (!writer.is_outsider() || writer.manager.starts_with("kubectl")) continue;
    for (Json& entry : object.edit()["metadata"]["managedFields"]) {
      const auto time = parse_time(text_at(entry, {"time"}));
      if (without_version(text_at(entry, {"manager"})) == without_version(writer.manager) && time &&
          *time <= last_revision + kLongestRunOfHelm)
        entry[kEmbedsHelm] = true;
    }
  }
}

}  // namespace driftgate::merge
