#include "inspect/commands.hpp"

#include "kube/connection.hpp"

namespace driftgate {
namespace {

Strings helm_on_release(const Subject& subject, const std::string& verb, const Strings& arguments) {
  Strings sign_in = subject.sign_in_flags;
  std::ranges::replace(sign_in, "--context", "--kube-context");
  return (subject.upgrade.driver == "configmap" ? Strings{"HELM_DRIVER=configmap"} : Strings()) +
         Strings{"helm", verb, subject.name} + arguments + Strings{"-n", subject.namespace_name} + sign_in;
}

Strings chart_arguments(const Upgrade& upgrade) {
  const std::string& repository = upgrade.repository;
  if (repository.empty()) return {upgrade.settings.contains("chart") ? upgrade.chart : "CHART"};
  if (!repository.starts_with("oci://")) return {upgrade.chart, "--repo", repository};
  return {repository + (repository.ends_with('/') ? "" : "/") + upgrade.chart};
}

Invocation on_this_plan(const Subject& subject, const Strings& verb, const Strings& extra = {}) {
  return {Strings{"driftgate"} + verb + subject.release_flags + subject.plan_flags + extra};
}

}  // namespace

Commands accept_command(const Scenario& scenario, const Finding& finding) {
  return {on_this_plan(scenario.subject, {"accept", finding.id}, {"--reason", std::string(kUsersWords)})};
}

Commands keep_command(const Scenario& scenario) {
  return {on_this_plan(scenario.subject, {"keep"}),
          {Strings{"kubectl", "apply"} + scenario.subject.sign_in_flags + Strings{"-f", "-"}, true}};
}

Commands plan_command(const Scenario& scenario, const Strings& extra) {
  return {on_this_plan(scenario.subject, {"--plan"}, extra)};
}

Commands rollback_command(const Scenario& scenario, const Strings& extra) {
  return {{helm_on_release(scenario.subject, "rollback", {std::to_string(scenario.subject.revision)}) + extra}};
}

Commands upgrade_command(const Scenario& scenario, const Strings& extra) {
  const Subject& subject = scenario.subject;
  const Upgrade& upgrade = subject.upgrade;
  Strings words = chart_arguments(upgrade);
  if (upgrade.plain_http) words.emplace_back("--plain-http");
  words = helm_on_release(subject, "upgrade", words + Strings{"--version", subject.target});
  // The release's values have what the upgrader sets; any other mode would discard them.
  if (extra.empty() || !extra.front().ends_with("-values")) {
    words.emplace_back(upgrade.flags.values_mode == ValuesMode::kReuse ? "--reuse-values"
                                                                       : "--reset-then-reuse-values");
  }
  if (upgrade.switches_to_server_side) words.emplace_back("--server-side=true");
  // Where the chart sets the upgrader's switch, upgrading by hand meets driftgate's pause.
  const ReleaseObject* upgrader = subject.upgrader ? scenario.find(subject.upgrader->ref) : nullptr;
  const bool unpauses = upgrader != nullptr && value_at(upgrader->target, subject.upgrader->path) == false;
  if (unpauses && upgrade.apply == ApplyMethod::kServerSide && !is_listed("--force-conflicts", extra)) {
    words.emplace_back("--force-conflicts");
  }
  Commands commands = scenario.status == ReleaseStatus::kStuck ? rollback_command(scenario) : Commands();
  commands.push_back({words + extra});
  if (unpauses) commands.push_back({Strings{"driftgate", "reconcile"} + subject.release_flags});
  return commands;
}

void offer_a_value(const Scenario& scenario, const std::string& label, const std::string& lead, Finding& finding) {
  const Strings value = {"--set", "KEY=VALUE"};
  finding.remedy.push_back(
      way(label, lead + (lead.empty() ? "" : "; ") + "or try a value:", plan_command(scenario, value)));
  finding.remedy.push_back(
      scenario.subject.upgrade.discards_overrides
          ? way("", "and if that permits, add it to the upgrader's own values, since it discards all others")
          : way("", "and if that permits:", upgrade_command(scenario, value)));
}

}  // namespace driftgate
