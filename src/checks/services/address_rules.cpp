#include <set>

#include "checks/services/check.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::services {
namespace {

/// A port on which a Service is reached from outside the cluster.
struct OpenPort {
  std::string name;  ///< The same wherever it is the same address and port.
  const Json* port = nullptr;
  const char* field = "";  ///< That of the Service which opens it.
};

bool is_load_balancer(const Json& service) { return text_at(service, {"spec", "type"}) == "LoadBalancer"; }

/// The one that it asks for, or else the one that it has been given, if it keeps that.
std::string balancer_of(const ReleaseObject& object, const Json& service) {
  std::string wanted = text_at(service, {"spec", "loadBalancerIP"});
  if (!wanted.empty()) return wanted;
  for (const Json& given : list_at(object.live, {"status", "loadBalancer", "ingress"})) {
    if (given.contains("ip")) return text_at(given, {"ip"});
  }
  return "the load balancer of " + object.ref.name;
}

/// `counts` tells which of its node ports do.
std::vector<OpenPort> open_ports(const ReleaseObject& object, const Json& service,
                                 const std::function<bool(const Json&)>& counts) {
  std::vector<OpenPort> open;
  for (const Json& port : list_at(service, {"spec", "ports"})) {
    const auto number = [&](const char* field) {
      return plain_text(at(port, {field})) + (world::protocol_of(port) == "TCP" ? "" : "/" + world::protocol_of(port));
    };
    if (is_load_balancer(service))
      open.push_back({"Port " + number("port") + " of " + balancer_of(object, service), &port, "spec.type"});
    for (const std::string& address : strings_at(service, {"spec", "externalIPs"}))
      open.push_back({"Port " + number("port") + " of " + address, &port, "spec.externalIPs"});
    if (is_one_of(text_at(service, {"spec", "type"}), {"NodePort", "LoadBalancer"}) && port.contains("nodePort") &&
        counts(port))
      open.push_back({"Node port " + number("nodePort"), &port, "spec.type"});
  }
  return open;
}

bool states_node_port(const Json& rendered, const Json& port) {
  return std::ranges::any_of(list_at(rendered, {"spec", "ports"}),
                             [&](const Json& stated) { return at(stated, {"nodePort"}) == port["nodePort"]; });
}

std::set<std::string> open_afterwards(const Scenario& scenario) {
  std::set<std::string> names;
  for (const ReleaseObject& object : scenario.objects) {
    if (!object.ref.is("", "Service")) continue;
    // A new Service has a node port of its dry-run only by chance.
    const bool is_new = object.live.is_null() || world::is_deleted(object);
    const auto counts = [&](const Json& port) { return !is_new || states_node_port(object.target, port); };
    for (const OpenPort& open : open_ports(object, world::version_after(object), counts)) names.insert(open.name);
  }
  return names;
}

}  // namespace

void judge_addresses(const world::Worlds& worlds, Drafts& findings) {
  const Scenario& scenario = worlds.scenario;
  const std::set<std::string> staying = open_afterwards(scenario);
  for (const ReleaseObject& object : scenario.objects) {
    if (!object.ref.is("", "Service") || !object.upgrade || object.upgrade->refusal) continue;
    const Json& later = world::version_after(object);
    // Only the load balancer uses the node ports that it was given.
    std::vector<OpenPort> lost = open_ports(object, object.live, [&](const Json& port) {
      return !is_load_balancer(object.live) || states_node_port(object.shipped, port);
    });
    std::erase_if(lost, [&](const OpenPort& open) {
      return staying.contains(open.name) || world::lack_at(worlds.now, object.live, *open.port) != world::Lack::kNone;
    });
    if (lost.empty()) continue;
    const Strings names = mapped(lost, &OpenPort::name);
    const std::string type = text_at(later, {"spec", "type"});
    const bool changes_type = !later.is_null() && type != text_at(object.live, {"spec", "type"});
    Draft finding = rules::target_finding(scenario, kRouteLost, object.ref, "spec", join(names, " "));
    finding.is_removal = true;
    finding.causes = {change_at(object.ref, lost.front().field), change_at(object.ref, "spec.ports"),
                      change_at(object.ref, "spec.loadBalancerIP")};
    finding.effect = as_name(names.front()) +
                     (names.size() > 1 ? " and " + as_number(names.size() - 1) + " more" : "") + " would lead nowhere";
    finding.summary = finding.effect + ". " + scenario.named(object.ref) +
                      (later.is_null() ? " would be deleted"
                       : changes_type  ? " would become a " + as_name(type.empty() ? "ClusterIP" : type) + " Service"
                                       : " would give that up");
    finding.detail = "An address or a node port that is given up may not be given back.";
    finding.facts = {{"entrances", as_names(names)}};
    rules::keep_or_let_go(scenario, "have the chart keep the Service's type, address and ports", finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::services
