#include "traffic/label_changes.hpp"

#include "netpol/selector.hpp"

namespace driftgate::traffic {

netpol::Labels without_routine_labels(netpol::Labels labels) {
  std::erase_if(labels, [](const auto& label) {
    const std::string& key = label.first;
    return key.starts_with("app.kubernetes.io/") || is_one_of(key, {"helm.sh/chart", "chart", "version"}) ||
           contains(lowercase(key), "checksum") || lowercase(key).ends_with("hash");
  });
  return labels;
}

LabelChanges label_changes(const ReleaseObject& object) {
  if (object.hook || !object.upgrade) return {};
  const bool is_namespace = object.ref.is("", "Namespace");
  const Json& now = is_namespace ? *object.live : pod_template(object.live);
  const Json& then = is_namespace ? *object.upgrade->after : pod_template(object.upgrade->after);
  if (now.is_null() || then.is_null()) return {};
  const netpol::Labels before = without_routine_labels(netpol::labels_at(now, {"metadata", "labels"}));
  const netpol::Labels after = without_routine_labels(netpol::labels_at(then, {"metadata", "labels"}));
  LabelChanges changes;
  for (const auto& [key, value] : before) {
    if (!after.contains(key) || after.at(key) != value) changes.lost.push_back(key);
  }
  for (const auto& [key, value] : after) {
    if (!before.contains(key)) changes.added.push_back(key);
  }
  return changes;
}

Text describe_change(const Scenario& scenario, const ReleaseObject& object, const LabelChanges& changes) {
  const Strings keys = changes.lost + changes.added;
  return Text("changes the label") + (keys.size() == 1 ? " " : "s ") + some_names(keys, 3) + " of " +
         (object.ref.is("", "Namespace") ? "" : "the pods of ") + scenario.named(object.ref);
}

bool policy_changes(const ReleaseObject& object) {
  if (!object.ref.is("networking.k8s.io", "NetworkPolicy")) return false;
  const Json& spec = at(object.live, {"spec"});
  return spec != at(object.expected(), {"spec"}) || spec != at(object.unpatched, {"spec"});
}

}  // namespace driftgate::traffic
