#include "judge/commands.hpp"

#include <algorithm>

namespace driftgate {
namespace {

constexpr size_t kLabelWidth = 19;

std::string helm_on_release(const Subject& subject, const std::string& verb, const std::string& arguments) {
  return std::string(subject.upgrade.driver == "configmap" ? "HELM_DRIVER=configmap " : "") + "helm " + verb + " " +
         shell_quote(subject.name) + " " + arguments + " -n " + shell_quote(subject.namespace_name) +
         replace_all(subject.sign_in_flags, " --context ", " --kube-context ");
}

/// Whether the chart sets the upgrader's `suspend`, so that upgrading by hand meets driftgate's pause.
bool meets_pause(const Snapshot& snapshot) {
  const auto& upgrader = snapshot.subject.upgrader;
  return upgrader && std::ranges::any_of(snapshot.objects, [&](const ReleaseObject& object) {
           return object.ref.identity() == upgrader->ref.identity() && at(object.target, {"spec", "suspend"}) == false;
         });
}

}  // namespace

std::string way(const std::string& label, const std::string& what) {
  const std::string start = label.empty() ? "" : label + ":";
  return start + std::string(kLabelWidth - std::min(start.size(), kLabelWidth - 1), ' ') + what;
}

std::string accept_command(const Snapshot& snapshot, const Finding& finding) {
  return "driftgate accept " + finding.id + " " + snapshot.subject.release_flags + snapshot.subject.plan_flags +
         " --reason \"...\"";
}

std::string keep_command(const Snapshot& snapshot) {
  const Subject& subject = snapshot.subject;
  return "driftgate keep " + subject.release_flags + subject.plan_flags + " | kubectl apply" + subject.sign_in_flags +
         " -f -";
}

std::string rollback_command(const Snapshot& snapshot) {
  return helm_on_release(snapshot.subject, "rollback", std::to_string(snapshot.subject.revision));
}

std::string upgrade_command(const Snapshot& snapshot, const std::string& extra) {
  const Subject& subject = snapshot.subject;
  const Upgrade& upgrade = subject.upgrade;
  const bool knows_source = !upgrade.repository.empty() || upgrade.settings.contains("chart");
  std::string chart = knows_source ? shell_quote(upgrade.chart) : "CHART";
  if (upgrade.repository.starts_with("oci://")) {
    chart = shell_quote(upgrade.repository + (upgrade.repository.ends_with('/') ? "" : "/") + upgrade.chart);
  } else if (!upgrade.repository.empty()) {
    chart += " --repo " + shell_quote(upgrade.repository);
  }
  if (upgrade.plain_http) chart += " --plain-http";
  Strings words = {helm_on_release(subject, "upgrade", chart + " --version " + shell_quote(subject.target))};
  if (snapshot.status == ReleaseStatus::kStuck) words.insert(words.begin(), rollback_command(snapshot) + " &&");
  // The release's values have what the upgrader sets; any other mode would discard them.
  if (!contains(extra, "-values")) {
    words.emplace_back(upgrade.flags.values_mode == ValuesMode::kReuse ? "--reuse-values"
                                                                       : "--reset-then-reuse-values");
  }
  if (upgrade.switches_to_server_side) words.emplace_back("--server-side=true");
  const bool unpauses = meets_pause(snapshot);
  if (unpauses && upgrade.apply == ApplyMethod::kServerSide && !contains(extra, "--force-conflicts")) {
    words.emplace_back("--force-conflicts");
  }
  if (!extra.empty()) words.push_back(extra);
  if (unpauses) words.push_back("&& driftgate reconcile " + subject.release_flags);
  return join(words, " ");
}

Strings by_values(const Snapshot& snapshot) {
  const Subject& subject = snapshot.subject;
  const std::string next =
      subject.upgrade.discards_overrides
          ? "and if that permits, add it to the upgrader's own values, since it discards all others"
          : "and if that permits: " + upgrade_command(snapshot, "--set KEY=VALUE");
  return {"or try a value: driftgate --plan " + subject.release_flags + subject.plan_flags + " --set KEY=VALUE",
          way("", next)};
}

}  // namespace driftgate
