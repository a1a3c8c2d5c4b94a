#include "cronjob/resolver.hpp"
#include "helm/values_arguments.hpp"

namespace driftgate::cronjob {

TaskResolver::FlagsAndValues TaskResolver::flags_of(const helm::HelmLine& line, bool is_whole) {
  UpgradeFlags flags{.history_max = is_whole ? std::optional(helm::kHelmsHistoryMax) : std::nullopt};
  helm::ValuesSources values;
  helm::apply_upgrade_flags(line, script_.files_of(line), flags, values);
  return {flags, values};
}

void TaskResolver::require_this_cluster() const {
  helm::require_predictable(line_);
  if (states_flags_) return;
  // A CronJob that its own release has made is taken to upgrade that release, whatever kubeconfig it is given.
  const bool is_own =
      text_at(cron_job_, {"metadata", "annotations", "meta.helm.sh/release-name"}) == task_.subject.name;
  for (const helm::HelmLine& line : upgrades_) {
    helm::require_predictable(line);
    if (!line.run.kubeconfig_change.empty()) {
      throw Error("it runs `" + line.run.kubeconfig_change + "`, so it may upgrade a release in another cluster");
    }
    const auto kubeconfig = line.run.environment.find("KUBECONFIG");
    if (!is_own && kubeconfig != line.run.environment.end() && kubeconfig->second != shell::ShellWord{}) {
      throw Error("it sets KUBECONFIG, so it may upgrade a release in another cluster");
    }
  }
}

TaskResolver::FlagsAndValues TaskResolver::flags_on_lines() {
  if (!script_.unread.empty()) throw Error(script_.unread);
  if (upgrades_.empty()) throw Error(kNoUpgradeLine);
  FlagsAndValues flags = flags_of(line_, true);
  if (!line_.run.doubt.empty()) throw Error("what its script does depends on " + line_.run.doubt);
  const auto aim_of = [&](const helm::HelmLine& line) {
    // The lines of one release are sorted by namespace already, but not those whose release is unknown.
    const auto place =
        line.flag("--namespace").value_or(shell::ShellWord{text_at(cron_job_, {"metadata", "namespace"})});
    return Strings{known_text(line.argument(2)), known_text(place), known_text(line.flag("--repo"))};
  };
  for (const helm::HelmLine& other : upgrades_) {
    if (flags_of(other, true) != flags || aim_of(other) != aim_of(line_)) {
      throw Error("its script has several `helm upgrade` lines that differ");
    }
  }
  // `helm upgrade || helm rollback` is --atomic by other means.
  flags.first.rolls_back |= std::ranges::any_of(script_.lines, [&](const helm::HelmLine& line) {
    return line.position > line_.position && line.starts_with({"rollback"}) && line.run.skips_healthy_release &&
           is_one_of(known_text(line.argument(1)), {task_.subject.name, ""});
  });
  return flags;
}

bool TaskResolver::lines_tell_flags() {
  try {
    require_this_cluster();
    flags_on_lines();
    return true;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kOther) throw;
    return false;
  }
}

Error TaskResolver::unknown_flags(const std::string& why) const {
  const std::string setting = "the values mode and flags of the upgrade";
  if (!line_.flag("--values") || line_.flag("--reuse-values") || earlier_lines({"get", "values"}).empty()) {
    return unknown(setting, "them as Helm spells them (such as --reuse-values)", "upgrade-flags=FLAGS", why);
  }
  const Error error =
      unknown(setting, "that and the line's other flags", "upgrade-flags=--reset-then-reuse-values", why);
  return Error(error.cause(),
               "To pass on what `helm get values` prints is the same as --reset-then-reuse-values. " + error.cure());
}

void TaskResolver::resolve_flags() {
  const helm::HelmLine& given = request_.upgrade_flags;
  const bool mode_given =
      given.flag("--reuse-values") || given.flag("--reset-values") || given.flag("--reset-then-reuse-values");
  std::string source = "default";
  task_.subject.upgrade.flags.values_mode = ValuesMode::kReuse;
  bool can_stand_in = false;
  try {
    require_this_cluster();
    can_stand_in = mode_given;
    if (has_upgrader()) {
      std::tie(task_.subject.upgrade.flags, task_.secrets.values) =
          states_flags_ ? flags_of(line_, false) : flags_on_lines();
      task_.secrets.lines = states_flags_ ? std::vector{line_} : upgrades_;
      source = (states_flags_ ? annotation("upgrade-flags") : in_command("")).source;
    }
  } catch (const Error& error) {
    // A values mode on driftgate's own command line stands in for a line that cannot be read.
    if (!can_stand_in || error.kind() != Error::Kind::kOther) throw unknown_flags(error.cause());
  }
  // A mistyped name must not pass for a release that is yet to be installed.
  if (!is_one_of(known_text(release_word_), {task_.subject.name, ""})) task_.subject.upgrade.flags.install = false;
  task_.secrets.upgraders_values = task_.secrets.values;
  helm::apply_upgrade_flags(
      given, [&](const std::string& path) { return request_.values_files.at(path); }, task_.subject.upgrade.flags,
      task_.secrets.values);
  task_.secrets.lines.push_back(given);
  helm::learn_values_sources(task_.secrets.values, redactor_);
  helm::values_of(task_.secrets.values);  // Refuses a malformed key here, where the upgrader can still be paused.
  const std::string mode = to_string(task_.subject.upgrade.flags.values_mode);
  task_.subject.settings["values"] = {mode, mode_given ? "flag --" + mode : source};
}

}  // namespace driftgate::cronjob
