#include "traffic/reach.hpp"

#include <set>

#include "kube/network_objects.hpp"

namespace driftgate::traffic {
namespace {

/// What about an object decides connections.
const Json& network_part(const Json& object) {
  if (kube::is_network_policy(object)) return at(object, {"spec"});
  if (reference_to(object).is("", "Namespace")) return at(object, {"metadata", "labels"});
  return at(pod_template(object), {"metadata", "labels"});
}

/// Each peer of a policy with each of its ports, as [direction, the field for peers, peer, port]. Null is any.
std::set<Json> grants_of(const Json& policy) {
  const auto or_any = [](const Json::array_t& list) { return list.empty() ? Json::array_t(1) : list; };
  std::set<Json> grants;
  for (const auto& [direction, field] : {std::pair("ingress", "from"), std::pair("egress", "to")}) {
    for (const Json& rule : list_at(policy, {"spec", direction})) {
      for (const Json& peer : or_any(list_at(rule, {field}))) {
        for (const Json& port : or_any(list_at(rule, {"ports"})))
          grants.insert(Json::array({direction, field, peer, port}));
      }
    }
  }
  return grants;
}

void add_policy_change(const Json& one, const Json& other, const std::string& home, Reach& reach) {
  const auto differs = [&](const char* field) { return at(one, {"spec", field}) != at(other, {"spec", field}); };
  // Pods that become isolated, or cease to be, lose or gain all that no rule names.
  reach.is_everywhere |= one.is_null() || other.is_null() || differs("podSelector") || differs("policyTypes") ||
                         list_at(one, {"spec", "policyTypes"}).empty();
  if (reach.is_everywhere) return;
  std::vector<Json> changed;
  std::ranges::set_symmetric_difference(grants_of(one), grants_of(other), std::back_inserter(changed),
                                        std::less<Json>());
  for (const Json& grant : changed) {
    Json alone = {{"metadata", {{"name", at(one, {"metadata", "name"})}}}};
    Json& rule = alone["spec"][plain_text(grant[0])][0] = Json::object();
    if (!grant[2].is_null()) rule[plain_text(grant[1])][0] = grant[2];
    try {
      for (const auto& [end, rules] : netpol::parse_policy(alone, home).rules) {
        for (const netpol::PolicyRule& parsed : rules) append(reach.peers, parsed.peers);
      }
    } catch (const Error&) {
      reach.is_everywhere = true;  // Comparing the connections meets that error again, and reports it.
    }
  }
}

/// The versions of an object that give other connections than live does.
std::vector<const Json*> rivals_of(const ReleaseObject& object) {
  std::vector<const Json*> rivals;
  // A hook's pods come and go, and the server gives them labels of its own.
  if (object.hook && !is_one_of(object.ref.kind, {"NetworkPolicy", "Namespace"})) return rivals;
  if (object.ref.kind == "NetworkPolicy") rivals.push_back(&*object.unpatched);
  if (kube::is_network_policy(object.shipped) && object.live.is_null()) rivals.push_back(&*object.shipped);
  if (object.upgrade) rivals.push_back(&*object.upgrade->after);
  if (object.rollback) rivals.push_back(&*object.rollback->after);
  std::erase_if(rivals, [&](const Json* rival) { return network_part(*rival) == network_part(object.live); });
  return rivals;
}

}  // namespace

std::optional<Reach> reach_of(const Scenario& scenario) {
  std::optional<Reach> reach;
  for (const ReleaseObject& object : scenario.objects) {
    for (const Json* rival : rivals_of(object)) {
      if (!reach) reach.emplace();
      if (object.ref.is("networking.k8s.io", "NetworkPolicy")) {
        add_policy_change(object.live, *rival, object.ref.namespace_name, *reach);
      } else if (!object.live.is_null() && !rival->is_null()) {
        reach->is_everywhere = true;  // A policy in any namespace may ask about those labels.
      }
    }
  }
  return reach;
}

}  // namespace driftgate::traffic
