#include "netpol/brute_force.hpp"

namespace driftgate::brute {
namespace {

int pick(std::mt19937& random, size_t count) { return static_cast<int>(random() % count); }

Selector random_selector(std::mt19937& random, bool of_namespaces) {
  Selector selector;
  for (int left = pick(random, 3); left > 0; --left) {
    const auto key = static_cast<Requirement::Key>(pick(random, 2) + (of_namespaces ? 2 : 0));
    const auto operation =
        static_cast<Requirement::Operator>(selector.empty() ? std::max(pick(random, 8) - 3, 0) : 1 + pick(random, 4));
    const bool has_two_values = key == Requirement::kApp || key == Requirement::kName;
    const int choices = operation == Requirement::kEquals ? 2 : 3;
    selector.push_back(
        {key, operation,
         has_two_values ? static_cast<unsigned>(2 + (2 * pick(random, static_cast<size_t>(choices)))) : 2U});
  }
  return selector;
}

Peer random_peer(std::mt19937& random) {
  Peer peer;
  const int form = pick(random, 5);
  if (form <= 2) peer.pods = random_selector(random, false);
  if (form == 2 || form == 3) peer.namespaces = random_selector(random, true);
  peer.range = random() % kRanges.size();
  if (peer.range != 3 && peer.range != 6 && pick(random, 2) == 0) peer.except = peer.range + 1;
  return peer;
}

Rule random_rule(std::mt19937& random) {
  Rule rule;
  for (int left = pick(random, 3); left > 0; --left) rule.peers.push_back(random_peer(random));
  for (int left = pick(random, 3); left > 0; --left) {
    const int form = pick(random, 6);
    Port port{.protocol = pick(random, 4) - 1, .named = form == 0};
    if (form >= 2) port.first = 80 + pick(random, 3);
    if (form == 5) port.last = 82;
    rule.ports.push_back(port);
  }
  return rule;
}

Policy random_policy(std::mt19937& random) {
  Policy policy{pick(random, 3) / 2, random_selector(random, false), pick(random, 2) == 0, pick(random, 2) == 0};
  for (std::vector<Rule>* rules : {&policy.ingress, &policy.egress}) {
    for (int left = pick(random, 3); left > 0; --left) rules->push_back(random_rule(random));
  }
  return policy;
}

Json selector_json(const Selector& selector) {
  Json json = Json::object();
  for (const auto& [key, operation, bits] : selector) {
    const char* name = std::array{"app", "tier", "team", "kubernetes.io/metadata.name"}.at(key);
    Strings values;
    for (size_t bit = 1; bit <= 2; ++bit) {
      if ((bits >> bit & 1U) != 0)
        values.emplace_back(key == Requirement::kName ? kNamespaces.at(bit - 1) : kValues.at(bit));
    }
    if (operation == Requirement::kEquals) {
      json["matchLabels"][name] = values.front();
      continue;
    }
    Json expression = {{"key", name},
                       {"operator", std::array{"", "In", "NotIn", "Exists", "DoesNotExist"}.at(operation)}};
    if (operation <= Requirement::kNotIn) expression["values"] = values;
    json["matchExpressions"].push_back(expression);
  }
  return json;
}

Json rule_json(const Rule& rule, const char* peers, bool spell_out_empty_lists) {
  Json json = spell_out_empty_lists ? Json{{peers, Json::array()}, {"ports", Json::array()}} : Json::object();
  for (const Peer& peer : rule.peers) {
    Json& added = json[peers].emplace_back();
    if (peer.pods) added["podSelector"] = selector_json(*peer.pods);
    if (peer.namespaces) added["namespaceSelector"] = selector_json(*peer.namespaces);
    if (peer.pods || peer.namespaces) continue;
    added["ipBlock"]["cidr"] = kRanges.at(peer.range).text;
    if (peer.except) added["ipBlock"]["except"].push_back(kRanges.at(*peer.except).text);
  }
  for (const Port& port : rule.ports) {
    Json& added = json["ports"].emplace_back(Json::object());
    if (port.protocol >= 0) added["protocol"] = kProtocols.at(static_cast<size_t>(port.protocol));
    if (port.named) added["port"] = "http";
    if (port.first != 0) added["port"] = port.first;
    if (port.last != 0) added["endPort"] = port.last;
  }
  return json;
}

bool matches(const Selector& selector, const Endpoint& pod) {
  for (const auto& [key, operation, bits] : selector) {
    const int values[] = {pod.app, pod.tier, pod.team, pod.place + 1};
    const bool listed = (bits >> values[key] & 1U) != 0;
    const bool holds[] = {listed, listed, !listed, values[key] != kAbsent, values[key] == kAbsent};
    if (!holds[operation]) return false;
  }
  return true;
}

bool matches(const Peer& peer, int home, const Endpoint& end) {
  if (!peer.pods && !peer.namespaces) {
    const unsigned addresses =
        kRanges.at(peer.range).addresses & ~(peer.except ? kRanges.at(*peer.except).addresses : 0U);
    return end.address >= 0 && (addresses >> end.address & 1U) != 0;
  }
  return end.address < 0 && (peer.namespaces ? matches(*peer.namespaces, end) : end.place == home) &&
         (!peer.pods || matches(*peer.pods, end));
}

Ports ports_of(const Rule& rule, bool to_a_pod) {
  Ports ports = rule.ports.empty() ? kAllPorts : 0;
  for (const Port& port : rule.ports) {
    for (int number = 80; number <= 83; ++number) {
      const bool in_range = port.first == 0 || (number >= port.first && number <= std::max(port.first, port.last));
      if (in_range && (to_a_pod || !port.named)) ports |= port_bit(std::max(port.protocol, 0), number, true);
      if (in_range && !port.named) ports |= port_bit(std::max(port.protocol, 0), number, false);
    }
  }
  return ports;
}

/// What the policies at one end allow, by that end and the other.
std::vector<std::vector<Ports>> allowed_at(bool egress, const std::vector<Policy>& policies,
                                           const std::vector<Endpoint>& ends) {
  std::vector<std::vector<Ports>> table(ends.size());
  for (const Policy& policy : policies) {
    const bool defaulted = !policy.says_ingress && !policy.says_egress;
    if (egress ? !policy.says_egress && (!defaulted || policy.egress.empty()) : !policy.says_ingress && !defaulted)
      continue;
    std::vector<Ports> granted(ends.size());
    for (const Rule& rule : egress ? policy.egress : policy.ingress) {
      const Ports to_pods = ports_of(rule, true);
      const Ports to_addresses = ports_of(rule, !egress);
      for (size_t far = 0; far < ends.size(); ++far) {
        bool is_peer = rule.peers.empty();
        for (const Peer& peer : rule.peers) is_peer = is_peer || matches(peer, policy.place, ends[far]);
        if (is_peer) granted[far] |= ends[far].address < 0 ? to_pods : to_addresses;
      }
    }
    for (size_t own = 0; own < ends.size(); ++own) {
      if (ends[own].address >= 0 || ends[own].place != policy.place || !matches(policy.pods, ends[own])) continue;
      table[own].resize(ends.size());
      for (size_t far = 0; far < ends.size(); ++far) table[own][far] |= granted[far];
    }
  }
  for (std::vector<Ports>& row : table) row.resize(ends.size(), kAllPorts);
  return table;
}

}  // namespace

std::vector<Policy> random_policies(std::mt19937& random) {
  std::vector<Policy> policies;
  for (int left = pick(random, 5); left > 0; --left) policies.push_back(random_policy(random));
  return policies;
}

std::vector<Policy> mutated(std::vector<Policy> policies, std::mt19937& random) {
  if (policies.empty() || pick(random, 8) == 0) return random_policies(random);
  Policy& policy = policies[random() % policies.size()];
  std::vector<Rule>& rules = pick(random, 2) == 0 ? policy.ingress : policy.egress;
  const int change = rules.empty() ? pick(random, 4) : pick(random, 8);
  if (change == 0) rules.push_back(random_rule(random));
  if (change == 1) policy.pods = random_selector(random, false);
  if (change == 2) policy.says_egress = !policy.says_egress;
  if (change == 4) rules.pop_back();
  if (change == 5) rules.back().ports = random_rule(random).ports;
  if (change == 6) rules.back().peers = random_rule(random).peers;
  if (change == 7 && rules.back().peers.size() == 2) {
    rules.push_back({{rules.back().peers.back()}, rules.back().ports});
    rules[rules.size() - 2].peers.pop_back();
  }
  if (change == 3) policies.push_back(random_policy(random));
  return policies;
}

Json as_object(const Policy& policy, size_t number) {
  Json spec = {{"podSelector", selector_json(policy.pods)}};
  if (number % 2 == 0) spec.update({{"ingress", Json::array()}, {"egress", Json::array()}});
  if (policy.says_ingress) spec["policyTypes"].push_back("Ingress");
  if (policy.says_egress) spec["policyTypes"].push_back("Egress");
  for (const Rule& rule : policy.ingress) spec["ingress"].push_back(rule_json(rule, "from", number % 2 == 0));
  for (const Rule& rule : policy.egress) spec["egress"].push_back(rule_json(rule, "to", number % 2 == 0));
  return {{"metadata",
           {{"name", "p" + std::to_string(number)}, {"namespace", kNamespaces.at(static_cast<size_t>(policy.place))}}},
          {"spec", spec}};
}

std::vector<Endpoint> world(int team_of_a, int team_of_b) {
  std::vector<Endpoint> ends;
  for (const auto& [place, team] : {std::pair(0, team_of_a), {1, team_of_b}, {2, kAbsent}, {2, 1}, {2, 3}}) {
    for (int app = 0; app < 4; ++app) {
      for (const int tier : {kAbsent, 1, 3}) ends.push_back({-1, place, team, app, tier});
    }
  }
  for (int address = 0; address < static_cast<int>(kAddresses.size()); ++address) ends.push_back({address});
  return ends;
}

std::vector<std::vector<Ports>> allowed(const std::vector<Policy>& policies, const std::vector<Endpoint>& endpoints) {
  std::vector<std::vector<Ports>> table = allowed_at(true, policies, endpoints);
  const std::vector<std::vector<Ports>> ingress = allowed_at(false, policies, endpoints);
  for (size_t from = 0; from < table.size(); ++from) {
    for (size_t to = 0; to < table.size(); ++to) table[from][to] &= ingress[to][from];
  }
  return table;
}

}  // namespace driftgate::brute
