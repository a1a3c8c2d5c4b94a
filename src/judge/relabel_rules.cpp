#include <algorithm>

#include "judge/rules.hpp"
#include "judge/wording.hpp"

namespace driftgate {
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
  std::ranges::move(own_ends, std::back_inserter(policies));
  return policies;
}

/// The new values of the labels that change and that some policy asks about.
netpol::Selector changed_labels(const netpol::Labels& before, const netpol::Labels& after, const Networks& networks) {
  netpol::Selector changed;
  const netpol::Box asked = networks.live.plain(networks.after.plain({}, netpol::End::kFrom), netpol::End::kFrom);
  for (const auto& [key, ignored] :
       netpol::selector_in(asked, netpol::End::kFrom, netpol::Axis::Kind::kPodLabel).keys) {
    const auto value_in = [&, &label = key](const netpol::Labels& labels) {
      return labels.contains(label) ? netpol::label_is(labels.at(label)) : netpol::label_absent();
    };
    if (value_in(before) != value_in(after)) changed.keys[key] = value_in(after);
  }
  return changed;
}

void judge_relabelled(const Snapshot& snapshot, const Networks& networks, const ReleaseObject& object,
                      Findings& findings) {
  const netpol::Labels before = pod_labels(object.live);
  const netpol::Labels after = pod_labels(after_version(object));
  const netpol::Selector changed = changed_labels(before, after, networks);
  if (changed.keys.empty()) return;

  for (const Rule rule : {Rule::kFlowCut, Rule::kFlowOpened}) {
    const bool cut = rule == Rule::kFlowCut;
    const auto kind = cut ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened;
    Finding finding = target_finding(snapshot, rule, object.ref, "spec.template.metadata.labels");
    for (const netpol::End end : netpol::kEnds) {
      const netpol::Network now(as_seen_by(policies_of(snapshot, live_version), end, before, changed),
                                networks.live.shared_facts());
      const netpol::Network then(as_seen_by(policies_of(snapshot, after_version), end, after, changed),
                                 networks.after.shared_facts());
      const netpol::Box pods = netpol::pods_at(end, object.ref.namespace_name, changed);
      const netpol::Flows flows = cut ? netpol::lost_within(pods, now, then) : netpol::lost_within(pods, then, now);
      std::ranges::move(connection_changes(kind, flows, then, snapshot), std::back_inserter(finding.connections));
    }
    if (finding.connections.empty()) continue;
    finding.summary =
        std::string("New labels would ") + (cut ? "cut" : "open") + "  " + list_connections(finding.connections, kind);
    finding.detail = "The pods of " + name_of(snapshot, object.ref) + " become " + to_string(changed) +
                     ", so other NetworkPolicies and rules select them.";
    finding.remedy = {"Check that the policies, hand-made ones too, follow the new labels."};
    findings.push_back(std::move(finding));
  }
}

}  // namespace

void judge_relabelling(const Snapshot& snapshot, const Networks& networks, Findings& findings) {
  for (const ReleaseObject& object : snapshot.objects) {
    const bool stays = !pod_template(object.live).is_null() && !after_version(object).is_null() && !object.hook;
    if (stays) judge_relabelled(snapshot, networks, object, findings);
  }
}

}  // namespace driftgate
