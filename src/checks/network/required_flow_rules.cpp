#include "checks/network/check.hpp"
#include "netpol/describe.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::network {
namespace {

using netpol::End;
using netpol::Endpoint;

netpol::Box box_of(const Endpoint& endpoint, End end) {
  if (endpoint.addresses) return netpol::Box().narrow(netpol::Axis::place(end), netpol::in_range(*endpoint.addresses));
  return netpol::pods_at(end, endpoint.namespace_name, netpol::selector_of(endpoint.labels));
}

using Members = std::map<std::string, Endpoint>;

std::string member_name(const netpol::Workload& workload) {
  return workload.kind + " " + workload.namespace_name + "/" + workload.name;
}

/// The workloads that an end stands for, by name: those with its labels, and the `earlier` ones whatever their
/// labels have become. Bare pods come and go, so they never stand in for it.
Members members_of(const Endpoint& endpoint, End end, const netpol::Facts& facts, const Members& earlier) {
  Members members;
  for (const netpol::Workload* workload : facts.workloads_at(box_of(endpoint, end), end)) {
    if (workload->kind != "Pod") members[member_name(*workload)] = {workload->namespace_name, workload->labels};
  }
  for (const netpol::Workload& workload : facts.workloads()) {
    if (earlier.contains(member_name(workload)))
      members[member_name(workload)] = {workload.namespace_name, workload.labels};
  }
  if (members.empty()) members[""] = endpoint;
  return members;
}

/// Whether the flow is as expected, for each pair of members.
struct FlowState {
  Members sources;
  Members destinations;
  std::map<std::pair<std::string, std::string>, bool> holds;
  bool any_broken = false;
  Strings assumptions;
};

FlowState state_of(const RequiredFlow& flow, const netpol::Network& network, const netpol::Facts& facts,
                   const FlowState& earlier) {
  FlowState state{members_of(flow.from, End::kFrom, facts, earlier.sources),
                  members_of(flow.to, End::kTo, facts, earlier.destinations)};
  for (const auto& [from_name, from] : state.sources) {
    for (const auto& [to_name, to] : state.destinations) {
      const netpol::Answer answer = netpol::ask(network, from, to, flow.ports);
      const bool holds = state.holds[{from_name, to_name}] = flow.allowed ? answer.all_allowed : !answer.some_allowed;
      state.any_broken |= !holds;
      if (!holds) state.assumptions = answer.assumptions;
    }
  }
  return state;
}

/// A new pair is judged by how the old ones fared.
bool breaks_a_pair(const FlowState& before, const FlowState& after) {
  return std::ranges::any_of(after.holds, [&](const auto& pair) {
    const auto earlier = before.holds.find(pair.first);
    return !pair.second && (earlier == before.holds.end() ? !before.any_broken : earlier->second);
  });
}

void judge_required_flow(const traffic::Networks& networks, const RequiredFlow& flow, Drafts& findings) {
  const FlowState before = state_of(flow, networks.live, networks.workloads_of(traffic::live_version), {});
  const FlowState after = state_of(flow, networks.after, networks.after.facts(), before);
  if (!after.any_broken) return;
  const Strings& assumptions = after.assumptions;

  const std::string& home = networks.scenario.subject.namespace_name;
  const netpol::Box box = (box_of(flow.from, End::kFrom) & box_of(flow.to, End::kTo))
                              .narrow(netpol::Axis::port(), netpol::on_ports(flow.ports));
  const std::string line = netpol::describe(box, home);
  const netpol::Flows changed = flow.allowed ? netpol::lost_within(box, networks.live, networks.after)
                                             : netpol::lost_within(box, networks.after, networks.live);
  // A range that is broken in part can break further.
  const bool is_range = flow.from.addresses || flow.to.addresses || flow.ports.first != flow.ports.last;
  const bool breaks = breaks_a_pair(before, after) || (is_range && !changed.empty());

  Draft finding = rules::target_finding(networks.scenario, kFlowRequired, std::nullopt, as_name(flow.name), line);
  finding.detail = "The policy file " + Text(flow.allowed ? "requires" : "forbids") + " this connection" +
                   (flow.name.empty() ? "." : ": " + as_name(flow.name) + ".") +
                   (assumptions.empty() ? "" : " Note that " + some_names(assumptions, 2) + ".");
  if (!breaks) {
    finding.action = Action::kWarn;
    finding.summary = as_name(line) + (flow.allowed ? " is refused" : " is allowed") + " already, and stays so";
    finding.remedy = {rules::way("", "Correct the NetworkPolicies, or the flow in the policy file.")};
    findings.push_back(std::move(finding));
    return;
  }
  finding.summary =
      "The " + networks.scenario.operation() + " would " + (flow.allowed ? "cut" : "open") + "  " + as_name(line);
  finding.connections =
      traffic::connection_changes(flow.allowed ? ConnectionChange::Kind::kCut : ConnectionChange::Kind::kOpened,
                                  changed, networks.after, networks.scenario);
  if (flow.allowed)
    finding.keep = netpol::keep_flows(changed, networks.live, networks.after, networks.scenario.subject.name, home);
  if (finding.keep.policies.empty() && finding.keep.obstacles.empty()) {
    finding.keep.obstacles = {line + (flow.allowed
                                          ? ": it is lost to new labels, which a rule written now would allow too early"
                                          : ": policies only add up, so no added one can keep a connection closed")};
  }
  finding.remedy = {finding.keep.is_complete()
                        ? rules::way("Keep it for good", rules::keep_command(networks.scenario))
                        : rules::way("Keep it as it is", "wait for a chart version that does not change it"),
                    rules::way("Let it change", rules::accept_command(networks.scenario, finding))};
  findings.push_back(std::move(finding));
}

}  // namespace

void judge_required_flows(const traffic::Networks& networks, const Policy& policy, Drafts& findings) {
  for (RequiredFlow flow : policy.flows) {
    for (Endpoint* end : {&flow.from, &flow.to}) {
      if (end->namespace_name.empty()) end->namespace_name = networks.scenario.subject.namespace_name;
    }
    judge_required_flow(networks, flow, findings);
  }
}

}  // namespace driftgate::checks::network
