#include "checks/values/check.hpp"
#include "rules/commands.hpp"

namespace driftgate::checks::values {
namespace {

/// Adds the connections in which reused and new defaults differ. It holds for those on which live and new
/// defaults agree.
void add_stale_connections(const traffic::Networks& networks, const netpol::Network& fresh, Draft& finding) {
  using Kind = ConnectionChange::Kind;
  const auto add = [&](Kind kind, const netpol::Flows& flows, const Text& lead) {
    const auto changes = traffic::connection_changes(kind, flows, networks.after, networks.scenario);
    append(finding.connections, changes);
    return changes.empty() ? "" : lead + traffic::list_connections(changes, kind);
  };
  const netpol::Network& live = networks.live;
  const netpol::Network& after = networks.after;
  Texts harm = {add(Kind::kCut, netpol::lost_between(live, after, netpol::intents_between(live, fresh)), "cut  "),
                add(Kind::kOpened, netpol::lost_between(after, live, netpol::intents_between(fresh, live)), "open  ")};
  std::erase_if(harm, std::mem_fn(&Text::empty));
  if (!harm.empty()) {
    finding.action = Action::kHold;
    finding.summary = "Old defaults under --reuse-values would " + join_texts(harm, " and ");
    finding.remedy.push_back(rules::way("Let it go", rules::accept_command(networks.scenario, finding)));
  }
  for (const Text& sentence :
       {add(Kind::kKeptClosed, netpol::lost_between(fresh, after, netpol::intents_between(live, after)),
            " New defaults would allow "),
        add(Kind::kKeptOpen, netpol::lost_between(after, fresh, netpol::intents_between(after, live)),
            " New defaults would refuse ")}) {
    if (!sentence.empty()) finding.detail += sentence + ".";
  }
}

/// With no newer version nothing was rendered, yet the fix may be among the defaults that an earlier upgrade froze.
void point_to_frozen_defaults(const Scenario& scenario, Drafts& findings) {
  for (Draft& finding : findings) {
    if (finding.action != Action::kHold || !finding.patch) continue;
    finding.remedy.push_back(rules::way("Look for a fix", "--reuse-values hides defaults of " +
                                                              as_name(scenario.subject.installed) +
                                                              "; this shows whether they have it:"));
    finding.remedy.push_back(rules::way("", rules::plan_command(scenario, {"--to", scenario.subject.installed})));
  }
}

/// A schema's complaint names the map and the key apart, each complaint on a line: "- webhook: Additional property x".
/// Returns the longest starts of hidden keys whose every part is a word of one such line.
Strings defaults_refused_by_schema(const ValuesFacts& values, const std::string& reason) {
  std::set<std::string> named;
  for (std::string line : split(reason, '\n')) {
    if (!trim(line).starts_with("- ")) continue;
    std::ranges::replace_if(line, [](char c) { return !is_alphanumeric(c) && c != '_' && c != '-'; }, ' ');
    const Strings words = split_words(line);
    std::map<size_t, std::set<std::string>> by_length;
    for (const StaleDefault& stale : values.stale) {
      Strings parts = split(stale.key, '.');
      parts.erase(std::ranges::find_if(parts, [&](const std::string& part) { return !is_listed(part, words); }),
                  parts.end());
      if (!parts.empty()) by_length[parts.size()].insert(join(parts, "."));
    }
    if (!by_length.empty()) named.merge(by_length.rbegin()->second);
  }
  return {named.begin(), named.end()};
}

/// The hidden defaults that Helm's error names; else all that are new; else all.
Text defaults_at_fault(const ValuesFacts& values, const std::string& reason) {
  Strings named;
  Strings missing;
  Strings all;
  for (const StaleDefault& stale : values.stale) {
    if (contains(reason, "." + stale.key)) named.push_back(stale.key);
    if (stale.kind == StaleDefault::Kind::kNew) missing.push_back(stale.key);
    all.push_back(stale.key);
  }
  if (!named.empty()) return some_names(named, 6);
  return some_names(missing.empty() ? all : missing, 6);
}

void offer_new_defaults(const rules::Context& context, const ValuesFacts& values, Draft& finding) {
  const Scenario& scenario = context.scenario;
  const Commands upgrade = rules::upgrade_command(scenario, rules::with_new_defaults);
  if (finding.rule.fails_upgrade && !finding.object && scenario.render_refusal) {
    const std::string& reason = scenario.render_refusal->reason;
    if (!contains(reason, "specifications of the schema")) {
      finding.summary = "The " + scenario.operation() + " would fail: --reuse-values hides the chart's default for " +
                        defaults_at_fault(values, reason);
    } else if (const Strings keys = defaults_refused_by_schema(values, reason); !keys.empty()) {
      finding.summary = "The " + scenario.operation() +
                        " would fail: the chart's schema refuses what --reuse-values makes of " + some_names(keys, 6);
    }
    finding.detail = "Helm says: " + as_message(reason);
    finding.remedy = {{"Use new defaults", "", upgrade, "(this renders)"}};
  } else {
    finding.remedy.insert(finding.remedy.begin(),
                          {rules::way("Use new defaults",
                                      as_name(scenario.subject.target) + " has the fix, but --reuse-values hides it:"),
                           rules::way("", upgrade)});
  }
}

}  // namespace

void amend_by_new_defaults(const rules::Context& context, const ValuesFacts& values, const rules::Futures& futures,
                           rules::Outcome& outcome) {
  const Scenario& scenario = context.scenario;
  if (values.stale.empty()) return;
  if (!values.effects && values.fresh_refusal.empty() && !scenario.render_refusal)
    point_to_frozen_defaults(scenario, outcome.findings);
  for (const rules::Future* fresh : futures) {
    if (fresh->scenario.subject.upgrade.flags != values.fresh) continue;
    for (Draft& finding : outcome.findings) {
      if (finding.rule != kValuesStale) {
        if (finding.action == Action::kHold && !fresh->holds_too(finding)) offer_new_defaults(context, values, finding);
      } else if (values.networks && !fresh->networks) {
        // Whether the old defaults cut a connection is then not known.
        append(outcome.remarks.errors, fresh->errors);
      } else if (values.networks && scenario.rendered) {
        traffic::compare_connections(outcome.remarks,
                                     [&] { add_stale_connections(*values.networks, fresh->networks->after, finding); });
      }
    }
  }
}

}  // namespace driftgate::checks::values
