#include "checks/network/check.hpp"
#include "checks/network/fixes.hpp"
#include "netpol/describe.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::network {
namespace {

/// The ports of the connection that its destination gives up for others.
std::vector<MovedPort> moved_ports_of(const traffic::Networks& networks, const FixedConnection& connection) {
  const auto destinations = connection.workloads_at(networks.after.facts(), netpol::End::kTo);
  std::vector<MovedPort> moved = moved_ports(networks.scenario);
  std::erase_if(moved, [&](const MovedPort& port) {
    const auto is_moving = [&](const netpol::Workload* one) {
      return port.workload->ref.name == one->name && port.workload->ref.kind == one->kind;
    };
    const auto has_port = [&](const netpol::Intent& intent) {
      return intent.region->shown.on(netpol::Axis::port()).contains(netpol::on_ports(port.before));
    };
    return destinations.empty() || !std::ranges::all_of(destinations, is_moving) ||
           std::ranges::none_of(connection.intents, has_port);
  });
  return moved;
}

/// Where the destination moves to another port, the connection has to be open there, and no longer at the old one.
void follow_moved_ports(const traffic::Networks& networks, const FixedConnection& connection,
                        const netpol::Regions& ruled_out, netpol::Flows& cut) {
  for (const MovedPort& port : moved_ports_of(networks, connection)) {
    std::erase_if(cut, [&](const netpol::Flow& flow) {
      return netpol::on_ports(port.before).contains(flow.box.on(netpol::Axis::port()));
    });
    Fix moved = connection.fix;
    moved.flow["ports"] = netpol::as_ports(netpol::Box().narrow(netpol::Axis::port(), netpol::on_ports(port.after)));
    moved.flow.erase("except");
    const FixedConnection there(moved, networks);
    append(cut, netpol::lost_of(there.intents, {{}, networks.live.shared_facts()}, networks.after, false, ruled_out));
  }
}

Draft cut_already(const Scenario& scenario, const Fix& fix) {
  Draft finding = make_finding(kFlowCut, rules::policy_ref(fix.policy), "spec", "");
  finding.id = fix.id;
  finding.summary = "A connection that a patch once restored is cut again:  " + as_name(fix.text());
  finding.detail =
      "It was " + fix.story_text() + ". It was found cut at " + as_name(format_time(fix.cut_at.value_or(Time()))) + ".";
  finding.remedy = {rules::way("Restore it", "allow it in " + scenario.named(*finding.object) + " again"),
                    rules::way("Forget it", rules::accept_command(scenario, finding))};
  return finding;
}

Draft cut_of(const traffic::Networks& networks, const FixedConnection& connection) {
  const Scenario& scenario = networks.scenario;
  const std::vector<netpol::Region> unlikely = traffic::unlikely_pods(connection.intents, networks.after);
  netpol::Regions ruled_out = mapped(unlikely, [](const netpol::Region& region) { return &region; });
  // What a patch has opened again is that patch's finding.
  for (const auto& [object, patch] : networks.patches) {
    for (const netpol::Intent& intent : patch.opened) {
      if (!intent.is_void()) ruled_out.push_back(intent.region);
    }
  }
  netpol::Flows cut = netpol::lost_of(connection.intents, networks.live, networks.after, false, ruled_out);
  follow_moved_ports(networks, connection, ruled_out, cut);
  std::erase_if(cut,
                [&](const netpol::Flow& flow) { return connection.has_lost_an_end(networks.after.facts(), flow.box); });

  const ObjectRef policy = rules::policy_ref(cut.empty() ? connection.fix.policy : cut.front().refused_by);
  Draft finding = make_finding(kFlowCut, policy, "spec", "");
  finding.keep =
      netpol::keep_flows(cut, networks.live, networks.after, policy.name, scenario.subject.namespace_name, ruled_out);
  for (const traffic::Relabelling& workload : traffic::relabellings(networks)) {
    for (const netpol::Intent& intent : connection.intents) {
      for (const netpol::End end : netpol::kEnds) {
        const netpol::Flows lost = traffic::relabelled_flows(networks, workload, end, true, intent.region->shown);
        if (lost.empty() || intent.by_isolation) continue;
        append(cut, lost);
        finding.keep = {};
      }
    }
  }
  finding.connections = traffic::connection_changes(ConnectionChange::Kind::kCut, cut, networks.after, scenario);
  return finding;
}

}  // namespace

netpol::Intents judge_fixes(const traffic::Networks& networks, const std::list<FixedConnection>& fixes,
                            Drafts& findings) {
  const Scenario& scenario = networks.scenario;
  netpol::Intents told;
  for (const FixedConnection& connection : fixes) {
    if (connection.fix.cut_at) {
      findings.push_back(cut_already(scenario, connection.fix));
      continue;
    }
    Draft finding = cut_of(networks, connection);
    if (finding.connections.empty()) continue;
    finding.id = connection.fix.id;
    finding.action = Action::kHold;
    finding.summary =
        "The chart would cut again  " + traffic::list_connections(finding.connections, ConnectionChange::Kind::kCut);
    finding.detail =
        "That connection was " + connection.fix.story_text() + "; " + rules::target_name(scenario) + " drops it.";
    finding.remedy = {finding.keep.is_complete() ? rules::way("Keep it for good", rules::keep_command(scenario))
                                                 : rules::way("Keep it", "have the chart allow it again"),
                      rules::way("Forget it", rules::accept_command(scenario, finding))};
    findings.push_back(std::move(finding));
    append(told, connection.intents);
  }
  return told;
}

}  // namespace driftgate::checks::network
