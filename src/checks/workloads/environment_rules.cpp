#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate {
namespace {

/// Go sorts longer lists by another method, which leaves equal names in no fixed order.
constexpr size_t kLongestOrderlyMerge = 12;

using CopiesByName = std::map<std::string, std::vector<Json>>;

CopiesByName variables_of_container(const Json& workload, const std::string& name) {
  CopiesByName copies;
  for (const PlacedContainer& container : placed_containers(workload)) {
    if (container.name != name) continue;
    for (const Json& variable : list_at(*container.spec, {"env"}))
      copies[text_at(variable, {"name"})].push_back(variable);
  }
  return copies;
}

std::string shown_variable(const Context& context, const Json& variable, Finding& finding) {
  for (const auto& [kind, source] : map_at(variable, {"valueFrom"})) {
    return "from " + kind + " " +
           trim(text_at(source, {"name"}) + " " + text_at(source, {"key"}) + text_at(source, {"fieldPath"}));
  }
  const std::string value = text_at(variable, {"value"});
  const Json shown = context.redactor.scrub_value(value, text_at(variable, {"name"}));
  return finding.quote(shorten(to_text(shown), 120), to_text(FieldPosition().typed_part_of(shown)));
}

/// `stored` is what the server would keep, of which the last counts. A merge does not always keep the chart's last.
Finding duplicate_finding(const Context& context, const ReleaseObject& object, const PlacedContainer& container,
                          const std::string& name, const std::vector<Json>& rendered, const std::vector<Json>& stored) {
  Finding finding =
      target_finding(context.scenario, kDuplicateEnv, object.ref, container.path + ".env[name=" + name + "]");
  const std::string where = "Container " + container.name + " of " + context.scenario.name_of(object.ref);
  std::string winner = stored.empty() ? "" : shown_variable(context, stored.back(), finding);
  if (rendered.size() > 1 && (contains(winner, kRedacted) || finding.quotes.contains(winner))) {
    // Copies that are redacted look alike.
    const auto wins = [&](const Json& copy) { return text_at(copy, {"value"}) == text_at(stored.back(), {"value"}); };
    const auto copy = std::find_if(rendered.rbegin(), rendered.rend(), wins);
    if (copy != rendered.rend()) {
      const std::string by_number = "copy " + std::to_string(rendered.rend() - copy);
      if (contains(winner, kRedacted)) winner = by_number;
      finding.quote(winner + " wins", by_number + " wins");
    }
  }
  const Strings copies = mapped(rendered, [&](const Json& copy) { return shown_variable(context, copy, finding); });
  if (rendered.size() > 1) {
    finding.summary = where + " sets " + name + " " + std::to_string(rendered.size()) + " times; " +
                      (stored.empty() ? "the upgrade would drop them all" : winner + " wins");
    finding.detail = "In the chart's order: " + join(copies, ", ") + ".";
    if (list_at(*container.spec, {"env"}).size() > kLongestOrderlyMerge && !object.live.is_null() &&
        variables_of_container(object.live, container.name)[name] != rendered) {
      finding.detail += " In a list this long, Helm's merge may pick another copy.";
    }
    add_chart_remedy(context.scenario, "set it once; a value that is passed through to env is the usual cause",
                     finding);
  } else {
    finding.summary = where + " has " + name + " more than once, and after the upgrade " +
                      (stored.empty() ? "would not have it at all" : winner + " would win");
    finding.detail = "The chart now sets it once, to " + copies.front() + ", but a merge cannot tell the copies apart.";
    finding.remedy = {way("Fix it", "upgrade twice, and check the variable:", upgrade_command(context.scenario))};
  }
  finding.facts = {
      {"container", container.name}, {"variable", name}, {"copies", rendered.size()}, {"winner", text_or_null(winner)}};
  return finding;
}

Finding api_route_finding(const Scenario& scenario, const ApiRoute& route) {
  Finding finding = target_finding(scenario, kProxyCapturesApi, route.workload->ref,
                                   route.container.path + ".env[name=" + route.variable + "]");
  const std::string where = "Container " + route.container.name + " of " + scenario.name_of(route.workload->ref);
  const std::string fix = "add " + route.address + " to " + route.variable;
  if (route.kind == ApiRoute::Kind::kOnlyByRange) {
    finding.action = Action::kInfo;
    finding.summary = where + " keeps the API server from its proxy only by the CIDR range " + route.remark;
    finding.detail = "Go understands ranges; some other clients ignore them. To be safe, " + fix + ".";
  } else {
    if (route.is_old) finding.action = Action::kWarn;
    finding.summary =
        where + (route.is_old ? " already sends" : " would send") + " its calls to the API server through its proxy";
    finding.detail = "It has a token and HTTPS_PROXY. Clients reach the server at " + route.address + ", which " +
                     route.variable + " does not cover.";
  }
  finding.facts = {{"container", route.container.name},
                   {"variable", route.variable},
                   {"add", route.address},
                   {"alreadyThere", route.is_old}};
  add_chart_remedy(scenario, fix, finding);
  return finding;
}

}  // namespace

void judge_duplicate_env(const Context& context, Findings& findings) {
  for (const ReleaseObject& object : context.scenario.objects) {
    for (const PlacedContainer& container : placed_containers(object.target)) {
      CopiesByName live = variables_of_container(object.live, container.name);
      CopiesByName after = variables_of_container(object.expected(), container.name);
      for (const auto& [name, rendered] : variables_of_container(object.target, container.name)) {
        const bool is_spoilt =
            live[name].size() > 1 &&
            (after[name].empty() || text_at(after[name].back(), {"value"}) != text_at(rendered.back(), {"value"}));
        if (rendered.size() > 1 || is_spoilt)
          findings.push_back(duplicate_finding(context, object, container, name, rendered, after[name]));
      }
    }
  }
}

void judge_api_routes(Inventory& inventory, Outcome& outcome) {
  const Scenario& scenario = inventory.scenario();
  for (const ApiRoute& route : find_api_routes(inventory)) {
    if (route.kind == ApiRoute::Kind::kUnknown) {
      const ReleaseObject& workload = *route.workload;
      const auto is_as_today = [&](const PlacedContainer& today) {
        return at(*today.spec, {"env"}) == at(*route.container.spec, {"env"});
      };
      if (std::ranges::any_of(placed_containers(running_version(workload)), is_as_today)) continue;
      const std::string where = route.container.name + " in " + scenario.name_of(route.workload->ref);
      outcome.remarks.skipped.push_back({"the proxy settings of container " + where, route.remark});
    } else {
      outcome.findings.push_back(api_route_finding(scenario, route));
    }
  }
}

}  // namespace driftgate
