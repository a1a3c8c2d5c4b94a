#include "traffic/networks.hpp"

namespace driftgate::traffic {
namespace {

netpol::Labels pod_labels(const Json& object) {
  return netpol::labels_at(pod_template(object), {"metadata", "labels"});
}

/// The policies as they treat pods with `labels` at one end, each selector there replaced by `stand_in`.
/// So a workload is the same pods in two networks, whatever its labels are in each.
std::vector<netpol::Policy> as_seen_by(std::vector<netpol::Policy> policies, netpol::End end,
                                       const netpol::Labels& labels, const netpol::Selector& stand_in) {
  for (netpol::Policy& policy : policies) {
    if (!policy.pods.matches(labels)) policy.rules.erase(end);
    if (!policy.rules.contains(other(end))) continue;
    for (netpol::PolicyRule& rule : policy.rules[other(end)]) {
      std::erase_if(rule.peers, [&](const netpol::Peer& peer) { return !peer.pods.matches(labels); });
      for (netpol::Peer& peer : rule.peers) peer.pods = {};
    }
  }
  // A policy's two ends now select differently, so each becomes a policy.
  std::vector<netpol::Policy> own_ends;
  for (netpol::Policy& policy : policies) {
    auto rules = policy.rules.extract(end);
    if (rules) own_ends.push_back({policy.namespace_name, policy.name, stand_in, {{end, std::move(rules.mapped())}}});
  }
  append(policies, own_ends);
  return policies;
}

/// The new values of the labels that change and that some policy asks about.
netpol::Selector changed_labels(const netpol::Labels& before, const netpol::Labels& after, const Networks& networks) {
  netpol::Selector changed;
  for (const netpol::Labels* either : {&before, &after}) {
    for (const auto& [key, ignored] : *either) {
      const auto value_in = [&, &label = key](const netpol::Labels& labels) {
        return labels.contains(label) ? netpol::label_is(labels.at(label)) : netpol::label_absent();
      };
      const bool is_asked = networks.live.asks_about(key) || networks.after.asks_about(key);
      if (is_asked && value_in(before) != value_in(after)) changed.keys[key] = value_in(after);
    }
  }
  return changed;
}

}  // namespace

std::vector<Relabelling> relabellings(const Networks& networks) {
  std::vector<Relabelling> found;
  for (const ReleaseObject& object : networks.scenario.objects) {
    if (pod_template(object.live).is_null() || after_version(object).is_null() || object.hook) continue;
    Relabelling workload{&object, pod_labels(object.live), pod_labels(after_version(object))};
    workload.changed = changed_labels(workload.before, workload.after, networks);
    if (!workload.changed.keys.empty()) found.push_back(std::move(workload));
  }
  return found;
}

netpol::Flows relabelled_flows(const Networks& networks, const Relabelling& workload, netpol::End end, bool lost,
                               netpol::Box within) {
  const netpol::Selector named = netpol::selector_in(within, end, netpol::Axis::Kind::kPodLabel);
  if (!named.matches(workload.before)) return {};
  for (const auto& [key, values] : named.keys)
    within.set({end, netpol::Axis::Kind::kPodLabel, key}, netpol::ValueSet::all());
  within = within & netpol::pods_at(end, workload.object->ref.namespace_name, workload.changed);

  const netpol::Network now(as_seen_by(networks.policies_of(live_version), end, workload.before, workload.changed),
                            networks.live.shared_facts());
  const netpol::Network then(as_seen_by(networks.policies_of(after_version), end, workload.after, workload.changed),
                             networks.after.shared_facts());
  return lost ? netpol::lost_within(within, now, then) : netpol::lost_within(within, then, now);
}

}  // namespace driftgate::traffic
