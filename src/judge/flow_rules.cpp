#include <algorithm>
#include <iterator>

#include "judge/relabelling.hpp"
#include "judge/rules.hpp"
#include "judge/wording.hpp"

namespace driftgate {
namespace {

/// A finding for each policy that makes a difference.
void report_flows(const Snapshot& snapshot, const Networks& networks, Rule rule, const netpol::Flows& flows,
                  Findings& findings) {
  const bool cut = rule == Rule::kFlowCut;
  const auto kind = cut ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened;
  std::map<std::string, netpol::Flows> by_policy;
  for (const netpol::Flow& flow : flows) by_policy[flow.policy].push_back(flow);
  for (const auto& [policy, own] : by_policy) {
    Finding finding = target_finding(snapshot, rule, policy_ref(policy), "spec");
    finding.connections = connection_changes(kind, own, networks.after, snapshot);
    finding.summary =
        std::string("The chart would ") + (cut ? "cut" : "open") + "  " + list_connections(finding.connections, kind);
    finding.detail =
        "This follows from " + name_of(snapshot, *finding.object) + " after the upgrade; no patch is involved.";
    finding.remedy = {
        way("", "Check that this is meant. Only a connection under `flows` in the policy file holds the upgrade.")};
    findings.push_back(std::move(finding));
  }
}

void report_relabelling(const Snapshot& snapshot, const Networks& networks, Rule rule, const Relabelling& workload,
                        Findings& findings) {
  const bool cut = rule == Rule::kFlowCut;
  const auto kind = cut ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened;
  Finding finding = target_finding(snapshot, rule, workload.object->ref, "spec.template.metadata.labels");
  for (const netpol::End end : netpol::kEnds) {
    const netpol::Flows flows = relabelled_flows(snapshot, networks, workload, end, cut);
    std::ranges::move(connection_changes(kind, flows, networks.after, snapshot),
                      std::back_inserter(finding.connections));
  }
  if (finding.connections.empty()) return;
  finding.summary =
      std::string("New labels would ") + (cut ? "cut" : "open") + "  " + list_connections(finding.connections, kind);
  finding.detail = "The pods of " + name_of(snapshot, workload.object->ref) + " become " + to_string(workload.changed) +
                   ", so other NetworkPolicies and rules select them.";
  finding.remedy = {way("", "Check that the policies, hand-made ones too, follow the new labels.")};
  findings.push_back(std::move(finding));
}

}  // namespace

void judge_flows(const Snapshot& snapshot, const Networks& networks, const PolicyPatches& patches, Findings& findings) {
  // What a patch opened or closed is that patch's finding.
  netpol::Intents opened;
  netpol::Intents closed;
  for (const auto& [object, patch] : patches) {
    std::ranges::copy(patch.opened(), std::back_inserter(opened));
    std::ranges::copy(patch.closed(), std::back_inserter(closed));
  }
  report_flows(snapshot, networks, Rule::kFlowCut, netpol::lost_between(networks.live, networks.after, opened),
               findings);
  report_flows(snapshot, networks, Rule::kFlowOpened, netpol::lost_between(networks.after, networks.live, closed),
               findings);
  for (const Relabelling& workload : relabellings(snapshot, networks)) {
    for (const Rule rule : {Rule::kFlowCut, Rule::kFlowOpened})
      report_relabelling(snapshot, networks, rule, workload, findings);
  }
}

}  // namespace driftgate
