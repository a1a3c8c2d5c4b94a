#include "checks/network/check.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::network {
namespace {

/// A finding for each policy that makes a difference.
void report_flows(const traffic::Networks& networks, const Rule& rule, const netpol::Flows& flows, Drafts& findings) {
  const bool cut = rule == kFlowCut;
  const auto kind = cut ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened;
  std::map<std::string, netpol::Flows> by_policy;
  for (const netpol::Flow& flow : flows) by_policy[flow.policy].push_back(flow);
  for (const auto& [policy, own] : by_policy) {
    Draft finding = rules::target_finding(networks.scenario, rule, rules::policy_ref(policy), "spec");
    finding.connections = traffic::connection_changes(kind, own, networks.after, networks.scenario);
    finding.summary =
        Text("The chart would ") + (cut ? "cut" : "open") + "  " + traffic::list_connections(finding.connections, kind);
    finding.detail =
        "This follows from " + networks.scenario.named(*finding.object) + " after the upgrade; no patch is involved.";
    finding.remedy = {rules::way(
        "", "Check that this is meant. To hold for a connection, list it under `flows` in the policy file.")};
    findings.push_back(std::move(finding));
  }
}

void report_relabelling(const traffic::Networks& networks, const Rule& rule, const traffic::Relabelling& workload,
                        Drafts& findings) {
  const bool cut = rule == kFlowCut;
  const auto kind = cut ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened;
  Draft finding = rules::target_finding(networks.scenario, rule, workload.object->ref, "spec.template.metadata.labels");
  for (const netpol::End end : netpol::kEnds) {
    const netpol::Flows flows = traffic::relabelled_flows(networks, workload, end, cut);
    append(finding.connections, traffic::connection_changes(kind, flows, networks.after, networks.scenario));
  }
  if (finding.connections.empty()) return;
  finding.summary =
      Text("New labels would ") + (cut ? "cut" : "open") + "  " + traffic::list_connections(finding.connections, kind);
  finding.detail = "The pods of " + networks.scenario.named(workload.object->ref) + " become " +
                   as_name(to_string(workload.changed)) + ", so other NetworkPolicies and rules select them.";
  finding.remedy = {rules::way("", "Check that the policies, hand-made ones too, follow the new labels.")};
  findings.push_back(std::move(finding));
}

}  // namespace

void judge_flows(const traffic::Networks& networks, const netpol::Intents& already, Drafts& findings) {
  // What a patch opened or closed is that patch's finding.
  netpol::Intents opened = already;
  netpol::Intents closed;
  for (const auto& [object, patch] : networks.patches) {
    append(opened, patch.opened);
    append(closed, patch.closed);
  }
  report_flows(networks, kFlowCut, netpol::lost_between(networks.live, networks.after, opened), findings);
  report_flows(networks, kFlowOpened, netpol::lost_between(networks.after, networks.live, closed), findings);
  for (const traffic::Relabelling& workload : traffic::relabellings(networks)) {
    for (const Rule& rule : {kFlowCut, kFlowOpened}) report_relabelling(networks, rule, workload, findings);
  }
}

}  // namespace driftgate::checks::network
