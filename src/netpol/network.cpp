#include "netpol/network.hpp"

#include <algorithm>

namespace driftgate::netpol {
namespace {

Box& select(Box& box, End end, Axis::Kind kind, const Selector& selector) {
  for (const auto& [key, values] : selector.keys) box.narrow({end, kind, key}, values);
  return box;
}

/// Turns the rules at one end into regions.
class SideBuilder {
 public:
  SideBuilder(const Facts& facts, End end) : facts_(facts), end_(end), far_(other(end)) {}

  Side build(const std::vector<Policy>& policies) {
    std::vector<Region> isolated;
    for (const Policy& policy : policies) {
      const auto rules = policy.rules.find(end_);
      if (rules == policy.rules.end()) continue;
      Region subject{.shown = pods_at(end_, policy.namespace_name, policy.pods),
                     .policy = policy.namespace_name + "/" + policy.name};
      isolated.push_back(subject);
      for (const PolicyRule& rule : rules->second) {
        for (const Peer& peer : rule.peers) add_peer(policy.namespace_name, subject, peer, rule);
        ++subject.rule;
      }
    }
    return {{std::move(isolated), end_}, {std::move(granted_), end_}};
  }

 private:
  void add_peer(const std::string& home, Region region, const Peer& peer, const PolicyRule& rule) {
    select(region.shown.narrow(Axis::place(far_), peer.places), far_, Axis::Kind::kPodLabel, peer.pods);
    if (!peer.namespaces.keys.empty()) {
      // The same selector means something else in the other network there, so those stand apart.
      for (const std::string& name : facts_.relabelled) {
        Region apart = region;
        apart.shown.narrow(Axis::place(far_), in_namespace(name));
        const auto known = facts_.namespaces.find(name);
        if (known != facts_.namespaces.end() && peer.namespaces.matches(known->second))
          add_ports(home, apart, {}, rule);
        region.shown.narrow(Axis::place(far_), anywhere() - in_namespace(name));
      }
    }
    add_ports(home, region, peer.namespaces, rule);
  }

  void add_ports(const std::string& home, const Region& region, const Selector& namespaces, const PolicyRule& rule) {
    const auto add = [&](const Box& box) {
      if (box.empty()) return;
      Region& added = granted_.emplace_back(Region{box, {}, region.policy, region.rule});
      if (!namespaces.keys.empty()) added.resolved = resolve_namespaces(home, box, namespaces);
      select(added.shown, far_, Axis::Kind::kNamespaceLabel, namespaces);
    };
    add(Box(region.shown).narrow(Axis::port(), rule.ports));
    for (const NamedPort& port : rule.named_ports) {
      for (const Box& box : resolve_port(region.shown, namespaces, port)) add(box);
    }
  }

  /// The known namespaces that match, the policy's own, and the rest.
  std::vector<Box> resolve_namespaces(const std::string& home, const Box& box, const Selector& selector) {
    const auto [place, is_new] = matching_.try_emplace(selector);
    if (is_new) place->second = known_namespaces(selector);
    const ValueSet unknown = any_namespace() - known_;
    std::vector<Box> parts(3, box);
    parts[0].narrow(Axis::place(far_), place->second);
    // With both ends in one namespace, both policies must see the same labels on it.
    select(parts[1].narrow(Axis::place(far_), unknown & in_namespace(home)), End::kBoth, Axis::Kind::kNamespaceLabel,
           selector);
    select(parts[2].narrow(Axis::place(far_), unknown - in_namespace(home)), far_, Axis::Kind::kNamespaceLabel,
           selector);
    return parts;
  }

  ValueSet known_namespaces(const Selector& selector) const {
    std::vector<ValueSet> places;
    for (const auto& [name, labels] : facts_.namespaces) {
      if (selector.matches(labels)) places.push_back(in_namespace(name));
    }
    return ValueSet::union_of(std::move(places));
  }

  /// A name is a number where the known destinations agree on one, and else stays a name, but for the
  /// workloads that declare it.
  std::vector<Box> resolve_port(Box box, const Selector& namespaces, const NamedPort& port) const {
    box.narrow(Axis::place(End::kTo), any_namespace());
    Box selected = box;
    const auto workloads =
        facts_.workloads_at(select(selected, far_, Axis::Kind::kNamespaceLabel, namespaces), End::kTo);
    const auto number_of = [&](const Workload* workload) {
      return workload->ports.contains(port) ? workload->ports.at(port) : 0;
    };
    const auto numbered = [&](Box destination, int number) {
      return destination.narrow(Axis::port(), on_ports({port.protocol, number, number}));
    };
    const int first = workloads.empty() ? 0 : number_of(workloads.front());
    if (first != 0 &&
        std::ranges::all_of(workloads, [&](const Workload* workload) { return number_of(workload) == first; })) {
      return {numbered(box, first)};
    }

    std::vector<Box> boxes = {
        Box(box).narrow(Axis::port(), on_ports({port.protocol})).narrow(Axis::port_name(), label_is(port.name))};
    Selector unlabelled;
    for (const Workload* workload : workloads) {
      for (const auto& [key, value] : workload->labels) unlabelled.keys.try_emplace(key, label_absent());
    }
    for (const Workload* workload : workloads) {
      if (number_of(workload) == 0) continue;
      Selector exactly = selector_of(workload->labels);
      exactly.keys.insert(unlabelled.keys.begin(), unlabelled.keys.end());
      boxes.push_back(numbered(box & pods_at(End::kTo, workload->namespace_name, exactly), number_of(workload)));
    }
    return boxes;
  }

  const Facts& facts_;
  End end_;
  End far_;
  ValueSet known_ = known_namespaces({});
  std::map<Selector, ValueSet> matching_;
  std::vector<Region> granted_;
};

}  // namespace

Box pods_at(End end, const std::string& namespace_name, const Selector& pods) {
  Box box;
  return select(box.narrow(Axis::place(end), in_namespace(namespace_name)), end, Axis::Kind::kPodLabel, pods);
}

Network::Network(const std::vector<Policy>& policies, std::shared_ptr<const Facts> facts)
    : facts_(std::move(facts)),
      egress_(SideBuilder(*facts_, End::kFrom).build(policies)),
      ingress_(SideBuilder(*facts_, End::kTo).build(policies)) {
  for (const RegionSet* regions : {&egress_.isolated, &egress_.granted, &ingress_.isolated, &ingress_.granted}) {
    for (const Region& region : regions->all()) {
      for (const auto& [axis, values] : region.shown.axes()) {
        if (axis.kind == Axis::Kind::kPodLabel) pod_keys_.insert(axis.key);
      }
    }
  }
}

size_t Network::size() const {
  return egress_.isolated.all().size() + egress_.granted.all().size() + ingress_.isolated.all().size() +
         ingress_.granted.all().size();
}

}  // namespace driftgate::netpol
