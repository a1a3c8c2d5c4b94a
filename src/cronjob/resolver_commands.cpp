// What the script's other helm commands do to the release.

#include "cronjob/resolver.hpp"

namespace driftgate::cronjob {
namespace {

/// The subcommand by which the line may change that release other than by an upgrade; else empty.
std::string change_by(const helm::HelmLine& line, const std::string& release, const std::string& namespace_name) {
  const auto subcommand = std::ranges::find_if(line.arguments, &shell::ShellWord::is_known);
  if (subcommand == line.arguments.end() || line.only_reads()) return "";
  const std::string& name = subcommand->text;
  // Any other is a plugin, which may do anything.
  if (!changes_release(name)) return line.may_upgrade() ? "" : name;
  // Helm refuses to install under a name that is in use.
  if (name == "install" && !line.flag("--replace") &&
      std::ranges::none_of(line.arguments, &shell::ShellWord::may_split))
    return "";
  const shell::ShellCommand operands(subcommand + 1, line.arguments.end());
  const bool may_name_it = std::ranges::any_of(operands, [&](const shell::ShellWord& word) {
    return word.is_known() ? word.text == release : name != "install" || &word == operands.data() || word.may_split;
  });
  const bool is_elsewhere = !is_one_of(known_text(line.flag("--namespace")), {namespace_name, ""});
  // To recover is to go one revision back, or to one that the script looks up. A fixed number may be of any age.
  const bool recovers = name == "rollback" && line.run.skips_healthy_release &&
                        (operands.size() < 2 || is_one_of(known_text(operands[1]), {"", "0"}));
  return may_name_it && !is_elsewhere && !recovers ? name : "";
}

}  // namespace

void TaskResolver::require_no_other_change() const {
  Strings names = split_words(replace_all(annotation("ignore-commands").value, ",", " "));
  Strings found;
  for (const helm::HelmLine& line : script_.lines_of_pod) {
    const std::string name = change_by(line, task_.subject.name, task_.subject.namespace_name);
    if (name.empty() || is_listed(name, names)) continue;
    names.push_back(name);
    found.push_back("`helm " + name + "`");
  }
  if (found.empty()) return;
  throw Error("cannot work out what " + reference_to(cron_job_).describe("") + " does to release " +
                  task_.subject.name + ": besides the upgrade, it may run " + join(found, " and "),
              "If that leaves the installed release alone, state so on the CronJob: " +
                  annotating("ignore-commands=" + join(names, ",")));
}

}  // namespace driftgate::cronjob
