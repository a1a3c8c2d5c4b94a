#include "checks/network/fixes.hpp"
#include "netpol/describe.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::network {

FixedConnection::FixedConnection(Fix remembered, const traffic::Networks& networks)
    : fix(std::move(remembered)),
      networks_(networks),
      allowing_(policies_for(fix.flow), networks.live.shared_facts()),
      excepted_(exceptions()) {
  netpol::Regions holes;
  for (const netpol::Region& hole : excepted_.side(fix.end).granted.all()) holes.push_back(&hole);
  for (const netpol::Region& region : allowing_.side(fix.end).granted.all())
    intents.push_back({fix.end, &region, holes, fix.by_isolation});
  note_inhabitants();
}

std::vector<netpol::Policy> FixedConnection::policies_for(const Json& flow) const {
  const ObjectRef policy = rules::policy_ref(fix.policy);
  return netpol::policies_allowing(flow, fix.end, policy.namespace_name, policy.name);
}

netpol::Network FixedConnection::exceptions() const {
  std::vector<netpol::Policy> policies;
  for (const Json& hole : list_at(fix.flow, {"except"})) append(policies, policies_for(hole));
  return {policies, networks_.live.shared_facts()};
}

void FixedConnection::note_inhabitants() {
  const netpol::Facts now = networks_.workloads_of(traffic::live_version);
  for (const netpol::End end : netpol::kEnds) {
    const auto lasts = [](const netpol::Workload* workload) { return !is_one_of(workload->kind, {"Job", "Pod"}); };
    if (std::ranges::none_of(workloads_at(now, end), lasts)) continue;
    Strings& namespaces = fix.inhabited[end];
    for (const netpol::Workload* outsider : workloads_at(networks_.surroundings.objects.facts, end)) {
      if (!is_listed(outsider->namespace_name, namespaces)) namespaces.push_back(outsider->namespace_name);
    }
  }
}

bool FixedConnection::is_open() const {
  std::vector<netpol::Policy> refusing = policies_for(fix.flow);
  for (netpol::Policy& policy : refusing) policy.rules[fix.end].clear();
  return !netpol::lost_of(intents, networks_.live, {refusing, networks_.live.shared_facts()}, true).empty();
}

bool FixedConnection::is_wide_open() const { return netpol::lost_of(intents, allowing_, networks_.live, true).empty(); }

std::vector<const netpol::Workload*> FixedConnection::workloads_at(const netpol::Facts& facts, netpol::End end) const {
  std::vector<const netpol::Workload*> found;
  for (const netpol::Intent& intent : intents) {
    if (!netpol::any_namespace().contains(intent.region->shown.on(netpol::Axis::place(end)))) return {};
    append(found, facts.workloads_at(intent.region->shown, end));
  }
  return found;
}

bool FixedConnection::has_lost_an_end(const netpol::Facts& facts, const netpol::Box& box) const {
  const auto is_seen = [&](const std::string& name) { return networks_.surroundings.with_workloads.contains(name); };
  return std::ranges::any_of(fix.inhabited, [&](const auto& entry) {
    return std::ranges::all_of(entry.second, is_seen) && std::ranges::all_of(intents, [&](const netpol::Intent& one) {
             return facts.workloads_at(one.region->shown & box, entry.first).empty();
           });
  });
}

}  // namespace driftgate::checks::network
