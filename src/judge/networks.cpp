#include "judge/networks.hpp"

#include "netpol/describe.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostConnectionsInSummary = 3;

netpol::Labels namespace_labels(const Json& object) {
  netpol::Labels labels = netpol::labels_at(object, {"metadata", "labels"});
  labels.erase(std::string(netpol::kNamespaceNameLabel));
  return labels;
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

netpol::Facts workloads_of(const Snapshot& snapshot, VersionOf version, bool with_live_port_names) {
  netpol::Facts facts = snapshot.surroundings->objects.facts;
  for (const ReleaseObject& object : snapshot.objects) {
    const Json& pod = pod_template(version(object));
    if (pod.is_null() || object.hook) continue;
    netpol::Workload workload = netpol::workload_of(version(object), pod, object.ref.namespace_name);
    if (with_live_port_names)
      workload.ports.merge(netpol::workload_of(object.live, pod_template(object.live), "").ports);
    facts.add(std::move(workload));
  }
  return facts;
}

std::vector<netpol::Policy> policies_of(const Snapshot& snapshot, VersionOf version) {
  std::vector<netpol::Policy> policies = snapshot.surroundings->objects.policies;
  for (const ReleaseObject& object : snapshot.objects) {
    if (is_network_policy(version(object)))
      policies.push_back(netpol::parse_policy(version(object), object.ref.namespace_name));
  }
  return policies;
}

netpol::Network network_of(const Snapshot& snapshot, VersionOf version) {
  // A name that the upgrade drops means its number until then, and nothing after.
  const auto facts = std::make_shared<netpol::Facts>(workloads_of(snapshot, after_version, version != after_version));
  for (const ReleaseObject& object : snapshot.objects) {
    const Json& chosen = version(object);

    if (!object.ref.is("", "Namespace")) continue;
    const Json& after = after_version(object);
    const Json& either = object.live.is_null() ? after : object.live;
    facts->namespaces[object.ref.name] = namespace_labels(chosen.is_null() ? either : chosen);
    if (!after.is_null() && namespace_labels(either) != namespace_labels(after))
      facts->relabelled.insert(object.ref.name);
  }
  return {policies_of(snapshot, version), facts};
}

std::vector<ConnectionChange> connection_changes(ConnectionChange::Kind kind, const netpol::Flows& flows,
                                                 const netpol::Network& network, const Snapshot& snapshot) {
  std::vector<ConnectionChange> changes;
  for (const netpol::Flow& flow : flows) {
    changes.push_back({kind, netpol::flow_json(flow, network.facts(), snapshot.subject.namespace_name)});
  }
  return changes;
}

std::string list_connections(const std::vector<ConnectionChange>& changes, ConnectionChange::Kind kind) {
  Strings texts;
  for (const ConnectionChange& change : changes) {
    if (change.kind == kind) texts.push_back(change.text());
  }
  return join_some(texts, kMostConnectionsInSummary);
}

}  // namespace driftgate
