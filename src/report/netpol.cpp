#include "report/netpol.hpp"

#include <utility>

#include "netpol/describe.hpp"

namespace driftgate::report {
namespace {

std::string as_lines(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

/// Each once, in order.
Strings deciding(const netpol::Regions& regions, const std::string& direction) {
  Strings names;
  for (const netpol::Region* region : regions) {
    const std::string name =
        region->policy + (direction.empty() ? "" : " spec." + direction + "[" + std::to_string(region->rule) + "]");
    if (!is_listed(name, names)) names.push_back(name);
  }
  return names;
}

std::string ruling_text(const netpol::Answer& answer, const netpol::Ruling& ruling, netpol::End end) {
  const std::string who = end == netpol::End::kFrom ? "the source" : "the destination";
  const std::string direction = netpol::direction_name(end);
  if (!answer.box.on(netpol::Axis::place(end)).meets(netpol::any_namespace()))
    return "allowed: " + who + " is outside the cluster";
  if (ruling.isolating.empty()) return "allowed: no policy isolates " + who + " for " + direction;
  const std::string rules = join_some(deciding(ruling.granting, direction), 5);
  if (ruling.allows_all) return "allowed by " + rules;
  return "denied: " + who + " is isolated by " + join_some(deciding(ruling.isolating, ""), 5) + ", and " +
         (ruling.allows_some ? "only a part is allowed, by " + rules : "no " + direction + " rule matches");
}

Strings policy_names(const std::vector<ObjectRef>& policies) {
  return mapped(policies, [](const ObjectRef& ref) {
    const std::string name = ref.name.empty() ? "any " + ref.kind : ref.kind + " " + ref.name;
    return name + (ref.namespace_name.empty() ? "" : " in " + ref.namespace_name) + " (" + ref.group() + ")";
  });
}

std::string dependence_note(const std::vector<ObjectRef>& policies) {
  return "depends on " + join_some(policy_names(policies), 5) + ", which driftgate does not understand.";
}

}  // namespace

std::string difference_text(const NetworkDifference& difference) {
  Strings lines;
  std::set<std::string> unresolved;
  for (const auto& [label, flows] :
       {std::pair("cut     ", &difference.cut), std::pair("opened  ", &difference.opened)}) {
    for (const netpol::Flow& flow : *flows) {
      lines.push_back(label + netpol::describe(flow, difference.home));
      unresolved.insert(flow.unresolved_ports.begin(), flow.unresolved_ports.end());
    }
  }
  if (!difference.depends_on.empty()) {
    lines.push_back((lines.empty() ? "UNKNOWN  What differs " : "That is by NetworkPolicies alone. The result also ") +
                    dependence_note(difference.depends_on));
  }
  if (lines.empty()) lines.emplace_back("Both allow the same connections.");
  for (const std::string& name : unresolved) {
    lines.push_back("The port name " + name + " could not be resolved; add the destination's workload to the files.");
  }
  for (const std::string& what : difference.unmodelled) lines.push_back("Not modelled: " + what);
  return as_lines(lines);
}

Json difference_json(const NetworkDifference& difference) {
  Json json = {{"apiVersion", "driftgate/v1"}, {"kind", "NetworkPolicyDiff"}, {"skipped", difference.unmodelled}};
  const bool found_none = difference.cut.empty() && difference.opened.empty();
  json["same"] = found_none && !difference.depends_on.empty() ? Json() : Json(found_none);
  json["dependsOn"] = policy_names(difference.depends_on);
  for (const auto& [key, flows] : {std::pair("cut", &difference.cut), std::pair("opened", &difference.opened)}) {
    Json& list = json[key] = Json::array();
    for (const netpol::Flow& flow : *flows) list.push_back(netpol::flow_json(flow, difference.facts, difference.home));
  }
  return json;
}

std::string check_text(const ConnectionCheck& check) {
  const netpol::Answer& answer = check.answer;
  Strings lines = {(answer.all_allowed ? "ALLOWED  " : "DENIED  ") + check.question,
                   "  egress   " + ruling_text(answer, answer.egress, netpol::End::kFrom),
                   "  ingress  " + ruling_text(answer, answer.ingress, netpol::End::kTo)};
  if (!check.depends_on.empty()) {
    lines.front() = "UNKNOWN  " + check.question;
    lines.insert(lines.begin() + 1, {"The answer " + dependence_note(check.depends_on), "By NetworkPolicies alone:"});
  }
  for (const std::string& assumption : answer.all_allowed ? Strings() : answer.assumptions)
    lines.push_back("Note: " + assumption);
  for (const std::string& what : check.unmodelled) lines.push_back("Not modelled: " + what);
  return as_lines(lines);
}

Json check_json(const ConnectionCheck& check) {
  const auto ruling_json = [](const netpol::Ruling& ruling, const std::string& direction) {
    return Json{{"allowed", ruling.allows_all},
                {"isolatedBy", deciding(ruling.isolating, "")},
                {"allowedBy", deciding(ruling.granting, direction)}};
  };
  return {{"apiVersion", "driftgate/v1"},
          {"kind", "NetworkPolicyCheck"},
          {"allowed", check.depends_on.empty() ? Json(check.answer.all_allowed) : Json()},
          {"dependsOn", policy_names(check.depends_on)},
          {"egress", ruling_json(check.answer.egress, "egress")},
          {"ingress", ruling_json(check.answer.ingress, "ingress")},
          {"assumptions", check.answer.assumptions},
          {"skipped", check.unmodelled}};
}

}  // namespace driftgate::report
