#include "kube/network_objects.hpp"

#include <sstream>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/yaml.hpp"
#include "model/object.hpp"

namespace driftgate::kube {
namespace {

void collect_objects(Json value, std::vector<Json>& objects) {
  const std::string kind = text_at(value, {"kind"});
  if (value.is_array()) {
    for (Json& element : value) collect_objects(std::move(element), objects);
  } else if (kind.ends_with("List") && at(value, {"items"}).is_array()) {
    for (Json& item : value["items"]) {
      if (item.is_object() && text_at(item, {"kind"}).empty()) {
        // The API's own lists name the kind once. In a plain List, only a policy has a podSelector.
        const bool is_policy = kind == "List" && at(item, {"spec"}).contains("podSelector");
        item["kind"] = is_policy ? "NetworkPolicy" : kind.substr(0, kind.size() - 4);
        if (kind != "List") item.emplace("apiVersion", at(value, {"apiVersion"}));
      }
      collect_objects(std::move(item), objects);
    }
  } else if (!kind.empty()) {
    objects.push_back(std::move(value));
  }
}

/// Objects one after another, as jq prints them. Nothing where the text is not that.
std::optional<std::vector<Json>> json_stream(const std::string& text) {
  if (trim(text).find_first_of("{[") != 0) return std::nullopt;
  std::istringstream input(text);
  std::vector<Json> values;
  try {
    while (!(input >> std::ws).eof()) input >> values.emplace_back();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  return values;
}

bool is_kubernetes_policy(const ObjectRef& ref) {
  return ref.kind == "NetworkPolicy" && is_one_of(ref.group(), {"networking.k8s.io", "extensions", ""});
}

}  // namespace

std::vector<Json> objects_in_file(std::string_view text, const std::string& name) {
  const std::string utf8 = to_utf8(text);
  // The YAML reader refuses deep nesting, which would overflow the stack here.
  auto documents = is_nested_too_deep(utf8) ? std::nullopt : json_stream(utf8);
  if (!documents) documents = parse_yaml_documents(text, name);
  std::vector<Json> objects;
  for (Json& document : *documents) collect_objects(std::move(document), objects);
  return objects;
}

bool is_network_policy(const Json& object) { return is_kubernetes_policy(reference_to(object)); }

bool is_other_policy(const ObjectRef& ref) {
  if (ref.kind.ends_with("NetworkPolicy")) return !is_kubernetes_policy(ref);
  return contains_any(ref.group(), {"cilium.io", "projectcalico.org", "antrea.io"}) &&
         is_one_of(ref.kind, {"CiliumCIDRGroup", "NetworkSet", "GlobalNetworkSet", "Group", "ClusterGroup", "Tier"});
}

Json policy_text(const Json& policy) {
  if (policy.is_null()) return policy;
  // Policies select a set of addresses by its labels.
  const bool is_set = !text_at(policy, {"kind"}).ends_with("NetworkPolicy");
  return Json::array(
      {at(policy, {"spec"}), at(policy, {"specs"}), is_set ? at(policy, {"metadata", "labels"}) : Json()});
}

ObjectRef placed_policy(const Json& object, const std::string& default_namespace) {
  ObjectRef ref = reference_to(object);
  if (contains_any(ref.kind, {"Cluster", "Global", "Admin", "CIDRGroup", "Tier"})) {
    ref.namespace_name.clear();
  } else if (ref.namespace_name.empty()) {
    ref.namespace_name = default_namespace;
  }
  return ref;
}

void NetworkObjects::add(const Json& object, const std::string& default_namespace) {
  const ObjectRef ref = reference_to(object);
  if (is_network_policy(object)) {
    netpol::Policy policy = netpol::parse_policy(object, default_namespace);
    const std::string identity =
        policy.namespace_name + "/" + (ref.name.empty() ? std::to_string(policies.size()) : ref.name);
    const auto [place, is_new] = policy_places_.emplace(identity, policies.size());
    if (!is_new) repeated.push_back(identity);
    (is_new ? policies.emplace_back() : policies[place->second]) = std::move(policy);
  } else if (ref.kind != "NetworkPolicy" && nearest_word(ref.kind, {"NetworkPolicy"}) &&
             is_one_of(ref.group(), {"networking.k8s.io", ""})) {
    throw Error("unknown kind `" + ref.kind + "`; did you mean `NetworkPolicy`?");
  } else if (is_other_policy(ref)) {
    other_policies.push_back(placed_policy(object, default_namespace));
    unmodelled.push_back(ref.describe("") + " (" + ref.group() + ")");
  } else if (ref.is("", "Namespace")) {
    facts.namespaces[ref.name] = netpol::labels_at(object, {"metadata", "labels"});
  } else if (const Json& pod = pod_template(object); !pod.is_null()) {
    facts.add(netpol::workload_of(object, pod, default_namespace));
    if (facts.workloads().back().host_network) unmodelled.push_back(ref.describe("") + " (hostNetwork)");
  }
}

}  // namespace driftgate::kube
