#include <algorithm>

#include "judge/rules.hpp"
#include "judge/wording.hpp"
#include "netpol/describe.hpp"
#include "netpol/keep.hpp"

namespace driftgate {
namespace {

using netpol::End;
using netpol::Endpoint;

netpol::Box box_of(const Endpoint& endpoint, End end) {
  if (endpoint.addresses) return netpol::Box().narrow(netpol::Axis::place(end), netpol::in_range(*endpoint.addresses));
  return netpol::pods_at(end, endpoint.namespace_name, netpol::selector_of(endpoint.labels));
}

/// The workloads that an end stands for, by name. Bare pods come and go, so they never stand in for it.
std::map<std::string, Endpoint> members_of(const Endpoint& endpoint, End end, const netpol::Facts& facts) {
  std::map<std::string, Endpoint> members;
  for (const netpol::Workload* workload : facts.workloads_at(box_of(endpoint, end), end)) {
    if (workload->kind != "Pod")
      members[workload->kind + "/" + workload->name] = {workload->namespace_name, workload->labels};
  }
  if (members.empty()) members[""] = endpoint;
  return members;
}

/// The pairs of members for which the flow is not as expected.
std::set<std::string> broken_pairs(const RequiredFlow& flow, const netpol::Network& network, const netpol::Facts& facts,
                                   Strings& assumptions) {
  std::set<std::string> broken;
  for (const auto& [from_name, from] : members_of(flow.from, End::kFrom, facts)) {
    for (const auto& [to_name, to] : members_of(flow.to, End::kTo, facts)) {
      const netpol::Answer answer = netpol::ask(network, from, to, flow.ports);
      if (flow.allowed ? answer.all_allowed : !answer.some_allowed) continue;
      broken.insert(from_name + " " + to_name);
      assumptions = answer.assumptions;
    }
  }
  return broken;
}

void judge_required_flow(const Snapshot& snapshot, const Networks& networks, const RequiredFlow& flow,
                         Findings& findings) {
  Strings assumptions;
  const auto before = broken_pairs(flow, networks.live, workloads_of(snapshot, live_version), assumptions);
  const auto after = broken_pairs(flow, networks.after, networks.after.facts(), assumptions);
  if (after.empty()) return;

  const std::string& home = snapshot.subject.namespace_name;
  const netpol::Box box = (box_of(flow.from, End::kFrom) & box_of(flow.to, End::kTo))
                              .narrow(netpol::Axis::port(), netpol::on_ports(flow.ports));
  const std::string line = netpol::describe(box, home);
  const netpol::Flows changed = flow.allowed ? netpol::lost_within(box, networks.live, networks.after)
                                             : netpol::lost_within(box, networks.after, networks.live);
  // A range that is broken in part can break further.
  const bool is_range = flow.from.addresses || flow.to.addresses || flow.ports.first != flow.ports.last;
  const bool breaks = before.empty() || after.size() > before.size() || (is_range && !changed.empty());

  Finding finding = target_finding(snapshot, Rule::kFlowRequired, std::nullopt, flow.name, line);
  finding.detail = "The policy file " + std::string(flow.allowed ? "requires" : "forbids") + " this connection" +
                   (flow.name.empty() ? "." : ": " + flow.name + ".") +
                   (assumptions.empty() ? "" : " Note that " + join_some(assumptions, 2) + ".");
  if (!breaks) {
    finding.action = Action::kWarn;
    finding.summary = line + (flow.allowed ? " is refused" : " is allowed") + " already, and stays so";
    finding.remedy = {"Correct the NetworkPolicies, or the flow in the policy file."};
    findings.push_back(std::move(finding));
    return;
  }
  finding.summary = std::string("The upgrade would ") + (flow.allowed ? "cut" : "open") + "  " + line;
  finding.connections = connection_changes(
      flow.allowed ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened, changed, networks.after, snapshot);
  if (flow.allowed)
    finding.keep = netpol::keep_flows(changed, networks.live, networks.after, snapshot.subject.name, home);
  finding.remedy = {finding.keep.is_complete() ? way("Keep it for good", keep_command(snapshot))
                                               : way("Keep it", "wait for a chart version that does"),
                    way("Let it go", accept_command(snapshot, finding))};
  findings.push_back(std::move(finding));
}

}  // namespace

void judge_required_flows(const Snapshot& snapshot, const Networks& networks, const Policy& policy,
                          Findings& findings) {
  for (RequiredFlow flow : policy.flows) {
    for (Endpoint* end : {&flow.from, &flow.to}) {
      if (end->namespace_name.empty()) end->namespace_name = snapshot.subject.namespace_name;
    }
    judge_required_flow(snapshot, networks, flow, findings);
  }
}

}  // namespace driftgate
