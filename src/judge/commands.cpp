#include "judge/commands.hpp"

#include <algorithm>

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

/// Whether the chart sets the upgrader's `suspend`, so that upgrading by hand meets driftgate's pause.
bool meets_pause(const Snapshot& snapshot) {
  const auto& upgrader = snapshot.subject.upgrader;
  return upgrader && std::ranges::any_of(snapshot.objects, [&](const ReleaseObject& object) {
           return object.ref.identity() == upgrader->ref.identity() && at(object.target, {"spec", "suspend"}) == false;
         });
}

}  // namespace

Commands accept_command(const Snapshot& snapshot, const Finding& finding) {
  return {on_this_plan(snapshot.subject, {"accept", finding.id}, {"--reason", std::string(kUsersWords)})};
}

Commands keep_command(const Snapshot& snapshot) {
  return {on_this_plan(snapshot.subject, {"keep"}),
          {Strings{"kubectl", "apply"} + snapshot.subject.sign_in_flags + Strings{"-f", "-"}, true}};
}

Commands plan_command(const Snapshot& snapshot, const Strings& extra) {
  return {on_this_plan(snapshot.subject, {"--plan"}, extra)};
}

Commands rollback_command(const Snapshot& snapshot, const Strings& extra) {
  return {{helm_on_release(snapshot.subject, "rollback", {std::to_string(snapshot.subject.revision)}) + extra}};
}

Commands upgrade_command(const Snapshot& snapshot, const Strings& extra) {
  const Subject& subject = snapshot.subject;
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
  const bool unpauses = meets_pause(snapshot);
  if (unpauses && upgrade.apply == ApplyMethod::kServerSide && !is_listed("--force-conflicts", extra)) {
    words.emplace_back("--force-conflicts");
  }
  Commands commands = snapshot.status == ReleaseStatus::kStuck ? rollback_command(snapshot) : Commands();
  commands.push_back({words + extra});
  if (unpauses) commands.push_back({Strings{"driftgate", "reconcile"} + subject.release_flags});
  return commands;
}

void offer_a_value(const Snapshot& snapshot, const std::string& label, const std::string& lead, Finding& finding) {
  const Strings value = {"--set", "KEY=VALUE"};
  finding.remedy.push_back(
      way(label, lead + (lead.empty() ? "" : "; ") + "or try a value:", plan_command(snapshot, value)));
  finding.remedy.push_back(
      snapshot.subject.upgrade.discards_overrides
          ? way("", "and if that permits, add it to the upgrader's own values, since it discards all others")
          : way("", "and if that permits:", upgrade_command(snapshot, value)));
}

}  // namespace driftgate
