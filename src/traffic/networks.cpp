#include "traffic/networks.hpp"

#include "netpol/describe.hpp"
#include "predict/patches.hpp"

namespace driftgate::traffic {
namespace {

constexpr size_t kMostConnectionsInSummary = 3;

netpol::Labels namespace_labels(const Json& object) {
  netpol::Labels labels = netpol::labels_at(object, {"metadata", "labels"});
  labels.erase(std::string(netpol::kNamespaceNameLabel));
  return labels;
}

netpol::Network network_of_one(const Json& policy, const ReleaseObject& object, const netpol::Network& live) {
  std::vector<netpol::Policy> policies;
  if (!policy.is_null()) policies.push_back(netpol::parse_policy(policy, object.ref.namespace_name));
  return {policies, live.shared_facts()};
}

}  // namespace

const Json& live_version(const ReleaseObject& object) { return object.live; }

const Json& after_version(const ReleaseObject& object) { return object.upgrade ? object.upgrade->after : object.live; }

const Json& rolled_back_version(const ReleaseObject& object) {
  return object.rollback ? object.rollback->after : object.live;
}

const Json& unpatched_version(const ReleaseObject& object) {
  if (object.live.is_null()) return object.hook ? object.live : object.shipped;
  return object.unpatched.is_null() ? object.live : object.unpatched;
}

PolicyPatch::PolicyPatch(const ReleaseObject& object, const netpol::Network& live)
    : patched(network_of_one(object.live, object, live)),
      unpatched(network_of_one(unpatched_version(object), object, live)),
      opened(netpol::intents_between(patched, unpatched)),
      closed(netpol::intents_between(unpatched, patched)) {}

Networks::Networks(const Scenario& of, const Surroundings& around)
    : scenario(of), surroundings(around), live(network_of(live_version)), after(network_of(after_version)) {
  for (const ReleaseObject& object : scenario.objects) {
    if (object.ref.is("networking.k8s.io", "NetworkPolicy") &&
        std::ranges::any_of(predict::find_patches(scenario, object), &predict::Patch::is_in_spec)) {
      patches.try_emplace(&object, object, live);
    }
  }
}

netpol::Facts Networks::workloads_of(VersionOf version, bool with_live_port_names) const {
  netpol::Facts facts = surroundings.objects.facts;
  for (const ReleaseObject& object : scenario.objects) {
    const Json& pod = pod_template(version(object));
    if (pod.is_null() || object.hook) continue;
    netpol::Workload workload = netpol::workload_of(version(object), pod, object.ref.namespace_name);
    if (with_live_port_names)
      workload.ports.merge(netpol::workload_of(object.live, pod_template(object.live), "").ports);
    facts.add(std::move(workload));
  }
  return facts;
}

std::vector<netpol::Policy> Networks::policies_of(VersionOf version) const {
  std::vector<netpol::Policy> policies = surroundings.objects.policies;
  for (const ReleaseObject& object : scenario.objects) {
    if (kube::is_network_policy(version(object)))
      policies.push_back(netpol::parse_policy(version(object), object.ref.namespace_name));
  }
  return policies;
}

netpol::Network Networks::network_of(VersionOf version) const {
  // A name that the upgrade drops means its number until then, and nothing after.
  const auto facts = std::make_shared<netpol::Facts>(workloads_of(after_version, version != after_version));
  for (const ReleaseObject& object : scenario.objects) {
    const Json& chosen = version(object);
    if (!object.ref.is("", "Namespace")) continue;
    const Json& later = after_version(object);
    const Json& either = object.live.is_null() ? later : *object.live;
    facts->namespaces[object.ref.name] = namespace_labels(chosen.is_null() ? either : chosen);
    if (!later.is_null() && namespace_labels(either) != namespace_labels(later))
      facts->relabelled.insert(object.ref.name);
  }
  return {policies_of(version), facts};
}

std::vector<netpol::Region> unlikely_pods(const netpol::Intents& intents, const netpol::Network& later) {
  std::vector<netpol::Region> unlikely;
  netpol::Search search(later.size());
  std::set<netpol::Box> seen;
  for (const netpol::Intent& intent : intents) {
    for (const netpol::End end : netpol::kEnds) {
      const netpol::Box named = intent.region->shown.only_end(end);
      if (!named.has_pod_labels(end) || !seen.insert(named).second) continue;
      for (const netpol::Region* selected : search.meeting(later.side(end).isolated, named)) {
        const bool is_unrelated = selected->policy != intent.region->policy && !named.contains(selected->shown) &&
                                  !selected->shown.meets(named.plain(end));
        const netpol::Box both = named & selected->shown;
        if (is_unrelated && later.facts().workloads_at(both, end).empty()) unlikely.push_back({both});
      }
    }
  }
  return unlikely;
}

std::vector<ConnectionChange> connection_changes(ConnectionChange::Kind kind, const netpol::Flows& flows,
                                                 const netpol::Network& network, const Scenario& scenario) {
  return mapped(flows, [&](const netpol::Flow& flow) {
    return ConnectionChange{kind, netpol::flow_json(flow, network.facts(), scenario.subject.namespace_name)};
  });
}

Text list_connections(const std::vector<ConnectionChange>& changes, ConnectionChange::Kind kind) {
  Strings texts;
  for (const ConnectionChange& change : changes) {
    if (change.kind == kind) texts.push_back(change.text());
  }
  return some_names(texts, kMostConnectionsInSummary);
}

bool compare_connections(Remarks& remarks, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    remarks.errors.push_back(error.within("cannot compare connections"));
    return false;
  }
}

}  // namespace driftgate::traffic
