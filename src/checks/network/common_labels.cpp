#include "traffic/networks.hpp"

namespace driftgate::checks::network {
namespace {

using Relabellings = std::vector<traffic::Relabelling>;

/// Visits each map of pod labels: those of a template, and those that a policy matches.
void for_pod_labels(Json& value, bool in_selector, const std::function<void(Json&)>& visit) {
  if (!value.is_structured()) return;
  for (const auto& [name, part] : value.items()) {
    if (name == "labels" || (in_selector && name == "matchLabels")) {
      visit(part);
    } else {
      for_pod_labels(part, name == "podSelector", visit);
    }
  }
}

std::vector<Json> pod_labels_in(const Json& object) {
  std::vector<Json> found;
  Json spec = at(object, {"spec"});
  for_pod_labels(spec, false, [&](const Json& labels) { found.push_back(labels); });
  return found;
}

/// The value that a label of a selector had. Each subchart has its own version, so it is best taken from a workload
/// that the selector picks.
std::optional<std::string> earlier_value(const Json& labels, const std::string& key, const Relabellings& workloads) {
  const netpol::Selector selector = netpol::selector_of(netpol::labels_at(labels, {}));
  std::optional<std::string> found;
  for (const traffic::Relabelling& workload : workloads) {
    if (workload.after.at(key) != text_at(labels, {key})) continue;
    found = workload.before.at(key);
    if (selector.matches(workload.after)) break;
  }
  return found;
}

/// Gives one label its old values back, in the pods and the selectors that the upgrade changes it in.
void take_back_label(const Scenario& real, const std::string& key, const Relabellings& workloads, Scenario& steady) {
  for (size_t index = 0; index < real.objects.size(); ++index) {
    const ReleaseObject& object = real.objects[index];
    const auto own = std::ranges::find(workloads, &object, &traffic::Relabelling::object);
    if (!object.upgrade || (own == workloads.end() && !kube::is_network_policy(object.upgrade->after))) continue;
    const std::vector<Json> before = pod_labels_in(object.live);
    // As the upgrade has them: in `steady`, other labels have their old values already.
    const std::vector<Json> planned = pod_labels_in(object.upgrade->after);
    auto next = planned.begin();
    for_pod_labels(steady.objects[index].upgrade->after.edit()["spec"], false, [&](Json& labels) {
      const Json& real_labels = *next++;
      if (!labels.contains(key) || std::ranges::count(before, real_labels) > 0) return;
      const auto value = own != workloads.end() ? own->before.at(key) : earlier_value(real_labels, key, workloads);
      if (value) labels[key] = *value;
    });
  }
}

/// For each selector of each policy, which of the release's workloads it picks after the upgrade.
std::vector<bool> selections(const Scenario& scenario, const std::vector<netpol::Policy>& others) {
  std::vector<netpol::Workload> workloads;
  std::vector<netpol::Policy> own;
  for (const ReleaseObject& object : scenario.objects) {
    const Json& after = traffic::after_version(object);
    if (kube::is_network_policy(after)) own.push_back(netpol::parse_policy(after, object.ref.namespace_name));
    if (!object.hook && !pod_template(after).is_null())
      workloads.push_back(netpol::workload_of(after, pod_template(after), object.ref.namespace_name));
  }
  std::vector<bool> picked;
  const auto add = [&](const netpol::Selector& pods, const netpol::NameSet& namespaces) {
    for (const netpol::Workload& workload : workloads) {
      picked.push_back(is_listed(workload.namespace_name, namespaces.names) != namespaces.all_but &&
                       pods.matches(workload.labels));
    }
  };
  const auto add_policy = [&](const netpol::Policy& policy) {
    add(policy.pods, {.names = {policy.namespace_name}});
    for (const auto& [end, rules] : policy.rules) {
      for (const netpol::PolicyRule& rule : rules) {
        for (const netpol::Peer& peer : rule.peers) add(peer.pods, netpol::namespaces_in(peer.places));
      }
    }
  };
  std::ranges::for_each(own, add_policy);
  std::ranges::for_each(others, add_policy);
  return picked;
}

}  // namespace

std::shared_ptr<const Scenario> without_common_relabelling(const traffic::Networks& networks) {
  std::map<std::string, Relabellings> by_label;
  for (const traffic::Relabelling& workload : traffic::relabellings(networks)) {
    for (const auto& [key, values] : workload.changed.keys) {
      if (workload.before.contains(key) && workload.after.contains(key)) by_label[key].push_back(workload);
    }
  }
  if (by_label.empty()) return nullptr;
  const std::vector<netpol::Policy>& others = networks.surroundings.objects.policies;
  const std::vector<bool> picked = selections(networks.scenario, others);
  std::shared_ptr<const Scenario> steady;
  for (const auto& [key, workloads] : by_label) {
    const auto tried = std::make_shared<Scenario>(steady ? *steady : networks.scenario);
    take_back_label(networks.scenario, key, workloads, *tried);
    // The new values mean nothing if every selector would pick the same pods with the old ones.
    if (selections(*tried, others) == picked) steady = tried;
  }
  return steady;
}

}  // namespace driftgate::checks::network
