#include "checks/values/check.hpp"
#include "inspect/commands.hpp"

namespace driftgate {
namespace {

/// Adds the connections in which reused and new defaults differ. It holds for those on which live and new
/// defaults agree.
void add_stale_connections(const Networks& networks, const netpol::Network& fresh, Finding& finding) {
  using Kind = ConnectionChange::Kind;
  const auto add = [&](Kind kind, const netpol::Flows& flows, const std::string& lead) {
    const auto changes = connection_changes(kind, flows, networks.after, networks.scenario);
    append(finding.connections, changes);
    return changes.empty() ? "" : lead + list_connections(changes, kind);
  };
  const netpol::Network& live = networks.live;
  const netpol::Network& after = networks.after;
  Strings harm = {
      add(Kind::kCut, netpol::lost_between(live, after, netpol::intents_between(live, fresh)), "cut  "),
      add(Kind::kOpened, netpol::lost_between(after, live, netpol::intents_between(fresh, live)), "open  ")};
  std::erase(harm, "");
  if (!harm.empty()) {
    finding.action = Action::kHold;
    finding.summary = "Old defaults under --reuse-values would " + join(harm, " and ");
    finding.remedy.push_back(way("Let it go", accept_command(networks.scenario, finding)));
  }
  for (const std::string& sentence :
       {add(Kind::kKeptClosed, netpol::lost_between(fresh, after, netpol::intents_between(live, after)),
            " New defaults would allow "),
        add(Kind::kKeptOpen, netpol::lost_between(after, fresh, netpol::intents_between(after, live)),
            " New defaults would refuse ")}) {
    if (!sentence.empty()) finding.detail += sentence + ".";
  }
}

/// With no newer version nothing was rendered, yet the fix may be among the defaults that an earlier upgrade froze.
void point_to_frozen_defaults(const Scenario& scenario, Findings& findings) {
  for (Finding& finding : findings) {
    if (finding.action != Action::kHold || !finding.patch) continue;
    finding.remedy.push_back(way("Look for a fix", "--reuse-values hides defaults of " + scenario.subject.installed +
                                                       "; this shows whether they have it:"));
    finding.remedy.push_back(way("", plan_command(scenario, {"--to", scenario.subject.installed})));
  }
}

/// The hidden defaults that Helm's error names; else all that are new; else all.
std::string defaults_at_fault(const ValuesFacts& values, const std::string& reason) {
  Strings named;
  Strings missing;
  Strings all;
  for (const StaleDefault& stale : values.stale) {
    if (contains(reason, "." + stale.key)) named.push_back(stale.key);
    if (stale.kind == StaleDefault::Kind::kNew) missing.push_back(stale.key);
    all.push_back(stale.key);
  }
  if (!named.empty()) return join_some(named, 6);
  return join_some(missing.empty() ? all : missing, 6);
}

/// The id of a finding about an object may follow what is rendered, so there the object and the path decide.
bool holds_too(const Finding& finding, const Future& future) {
  return std::ranges::any_of(future.findings, [&](const Finding& other) {
    if (other.action != Action::kHold) return false;
    if (!finding.object) return other.id == finding.id;
    return other.object && other.object->identity() == finding.object->identity() &&
           (other.rule != finding.rule || other.path == finding.path);
  });
}

void offer_new_defaults(const Context& context, const ValuesFacts& values, Finding& finding) {
  const Scenario& scenario = context.scenario;
  const Commands upgrade = upgrade_command(scenario, {kFreshFlag});
  if (finding.rule.fails_upgrade && !finding.object && scenario.render_refusal) {
    const std::string reason = context.redactor.error_line(scenario.render_refusal->reason);
    finding.summary =
        "The upgrade would fail: --reuse-values hides the chart's default for " + defaults_at_fault(values, reason);
    finding.detail = "Helm says: " + reason;
    finding.remedy = {{"Use new defaults", "", upgrade, "(this renders)"}, finding.remedy.back()};
  } else {
    finding.remedy.insert(
        finding.remedy.begin(),
        {way("Use new defaults", scenario.subject.target + " has the fix, but --reuse-values hides it:"),
         way("", upgrade)});
  }
}

}  // namespace

void amend_by_new_defaults(const Context& context, const ValuesFacts& values, const Futures& futures,
                           Outcome& outcome) {
  const Scenario& scenario = context.scenario;
  if (values.stale.empty()) return;
  if (!values.effects && values.fresh_refusal.empty() && !scenario.render_refusal)
    point_to_frozen_defaults(scenario, outcome.findings);
  for (const Future* fresh : futures) {
    if (fresh->scenario.subject.upgrade.flags != values.fresh) continue;
    for (Finding& finding : outcome.findings) {
      if (finding.rule != kValuesStale) {
        if (finding.action == Action::kHold && !holds_too(finding, *fresh))
          offer_new_defaults(context, values, finding);
      } else if (values.networks && fresh->networks && scenario.rendered) {
        compare_connections(outcome.remarks,
                            [&] { add_stale_connections(*values.networks, fresh->networks->after, finding); });
      }
    }
  }
}

}  // namespace driftgate
