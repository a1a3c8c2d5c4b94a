#include "adopt/adopt.hpp"

#include <algorithm>
#include <filesystem>

#include "adopt/kustomize.hpp"
#include "adopt/secrets.hpp"
#include "adopt/values_file.hpp"
#include "base/log.hpp"
#include "helm/values_arguments.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::adopt {
namespace {

/// The words of a helm line, without the --set of these keys.
Strings without_sets(const Strings& words, const Strings& keys) {
  Strings kept;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("--set") || i + 1 == words.size() || contains(words[i], "=")) {
      kept.push_back(words[i]);
      continue;
    }
    const std::string flag = words[i + 1].ends_with("=VALUE") ? "--set-string" : words[i];
    for (const helm::ValuesSource& rest : helm::without_assignments({{flag, words[i + 1]}}, keys))
      append(kept, {rest.flag, rest.text});
    ++i;
  }
  return helm::with_loud_blanks(kept);
}

class Adviser {
 public:
  Adviser(const Baseline& baseline, const AdoptRequest& request)
      : baseline_(baseline),
        scenario_(baseline.context.scenario),
        subject_(scenario_.subject),
        request_(request),
        trials_(baseline, request.reader) {}

  Adopted advise() {
    const std::vector<Goal>& goals = trials_.goals();
    const std::string body = request_.as_kustomize ? adopt_as_patches(trials_, baseline_, adoption_) : values_text();
    const size_t kept = goals.size() - adoption_.not_kept.size();
    if (adoption_.proof.conflicts > 0)
      needs_.emplace_back(
          "Add --force-conflicts: a patched field belongs to whoever patched it, and the chart's is not quite the "
          "same.");
    Strings lost;
    for (const auto& [goal, why] : adoption_.not_kept)
      lost.push_back("NOT KEPT: " + goals[goal].name + " (" + goals[goal].id + "): " + why +
                     (why.ends_with('.') ? "" : "."));
    const std::string title = std::string(request_.as_kustomize ? "Patches" : "Values") + " for the upgrade of " +
                              subject_.namespace_name + "/" + subject_.name + " to " + subject_.chart + " " +
                              subject_.target + ".";
    Adopted adopted{
        as_comments(Strings{title} + needs_ + lost) + body, lost + needs_, {}, lost.empty() && needs_.empty()};
    if (goals.empty()) return {adopted.file, {}, {"No patch is endangered, so there is nothing to adopt."}, true};
    adopted.next_steps = {"The file keeps " + std::to_string(kept) + " of " +
                          count_of(goals.size(), "patch", "patches") + ", found in " +
                          count_of(trials_.renders(), "render") + "."};
    if (!request_.as_kustomize &&
        std::ranges::any_of(adoption_.not_kept, [](const auto& one) { return !contains(one.second, "never printed"); }))
      adopted.next_steps.push_back(
          "For what no value keeps, a post-renderer can: " +
          shown(rules::adopt_command(scenario_, {"-o", "kustomize"})).value_or("add -o kustomize"));
    adopted.lacks_values = lacks_values_;
    if (kept == 0) return adopted;
    adopted.warnings.emplace_back(
        "The file has the patched text, which may be sensitive. Read it before you share it.");
    if (contains(body, "# PIN: "))
      adopted.warnings.emplace_back("The file pins something that the chart will then not update: see PIN in it.");
    if (contains(body, "# Also "))
      adopted.warnings.emplace_back("The file changes more than the patches: see Also in it.");
    for (const std::string& hold : adoption_.proof.old_holds)
      adopted.warnings.push_back("Something else still holds this upgrade: " + hold);
    if (request_.as_kustomize) {
      adopted.next_steps.emplace_back(
          "Put it in the kustomization.yaml of the upgrade's --post-renderer, or under "
          "spec.postRenderers[].kustomize of the HelmRelease. Every later upgrade needs it too.");
    } else {
      append(adopted.warnings, next_time());
      append(adopted.next_steps, next_commands(lost.empty() && adoption_.proof.old_holds.empty()));
    }
    adopted.lacks_values = lacks_values_;
    return adopted;
  }

 private:
  /// Nothing where the reader may not see it.
  std::optional<std::string> shown(const Commands& commands) {
    const Commands screened =
        redacted(Remedy{.commands = commands}, baseline_.context.redactor, request_.reader).commands;
    lacks_values_ |= screened.empty() && request_.reader == redact::Reader::kAnyone;
    return screened.empty() ? std::nullopt : std::optional(typed(screened));
  }

  std::string values_text() {
    adoption_ = adopt_as_values(trials_, baseline_);
    const Json& carried = trials_.carried();
    const redact::Redactor& redactor = baseline_.context.redactor;
    const bool may_be_secret =
        has_secret_data(carried, nullptr, redactor) || repeated_secret(carried, baseline_.inputs());
    if (!adoption_.file.empty() && may_be_secret) {
      must_reuse_ = true;
      needs_.emplace_back(
          "Add --reset-then-reuse-values: -f alone drops the release's overrides, and some are too secret to repeat "
          "here.");
    }
    outranking_ = trials_.outranking(adoption_.file);
    if (!outranking_.empty())
      needs_.push_back("Take the --set of " + join(outranking_, ", ") + " out of the upgrade: it outranks any file.");
    return values_file_text(adoption_, trials_.goals(),
                            must_reuse_ ? adoption_.file : trials_.with_carried(adoption_.file), baseline_);
  }

  std::string file_name() const {
    if (!request_.file_name.empty()) return request_.file_name;
    std::string name = "keep.yaml";
    while (is_listed(name, subject_.words.line + subject_.words.helm_flags)) name.insert(4, "-more");
    return name;
  }

  /// What would undo the values in the upgrade after this one.
  Strings next_time() const {
    const predict::Inputs& inputs = baseline_.inputs();
    const ValuesMode mode = subject_.upgrade.flags.values_mode;
    const std::string whose = subject_.upgrader ? "The upgrader's own " : "This line's own ";
    const std::string cure = subject_.upgrader
                                 ? " Put these values in the upgrader's own, or have it pass the file last."
                                 : " Give every later upgrade the file too, last.";
    if (mode == ValuesMode::kReset) return {whose + "--reset-values would undo these values next time." + cure};
    if (discards_overrides(mode, inputs.given))
      return {whose + "-f or --set, with no flag that reuses values, would undo these values next time." + cure};
    std::vector<helm::ValueKey> keys = helm::leaf_keys(adoption_.file);
    std::erase_if(keys, [&](const helm::ValueKey& key) { return !helm::has_key(inputs.given, key); });
    if (keys.empty()) return {};
    return {whose + "-f or --set would undo " + join_some(mapped(keys, helm::key_text), 5) + " next time." + cure};
  }

  Strings next_commands(bool is_permitted) {
    const auto change = [&](UpgradeFlags& flags) {
      flags.force_conflicts |= adoption_.proof.conflicts > 0;
      if (must_reuse_) rules::with_new_defaults(flags);
    };
    Commands commands = rules::upgrade_command(scenario_, change);
    const auto is_upgrade = [](const Invocation& one) { return one.upgrade.has_value(); };
    const auto upgrade = std::ranges::find_if(commands, is_upgrade);
    upgrade->argv = without_sets(upgrade->argv, outranking_) + Strings{"-f", file_name()};
    Strings line = upgrade->argv;
    if (subject_.upgrader && upgrade + 1 == commands.end())
      commands.push_back({Strings{"driftgate", "reconcile"} + subject_.words.release_flags});
    if (!is_permitted) {
      // What still holds must not be pasted past.
      const Strings plan = Strings{"driftgate", "--plan"} +
                           (subject_.words.line.empty() ? Strings() : subject_.words.plan_flags) + Strings{"--"};
      line.insert(line.begin() + (line.front().starts_with("HELM_DRIVER=") ? 1 : 0), plan.begin(), plan.end());
      commands.insert(std::ranges::find_if(commands, is_upgrade), {line});
    }
    const std::string next = is_permitted ? "Next" : "Next, see to what still holds";
    const auto command = shown(commands);
    if (!command)
      return {next + (is_permitted ? "," : ". Then") + " give the upgrade " + file_name() + " as its last -f."};
    return {next + (is_permitted ? "" : ". This shows it, and upgrades once nothing does") +
                (contains(*command, "=VALUE") ? ", with each VALUE filled in as JSON:" : ":"),
            "  " + *command};
  }

  const Baseline& baseline_;
  const Scenario& scenario_;
  const Subject& subject_;
  const AdoptRequest& request_;
  Trials trials_;
  Adoption adoption_;
  Strings needs_;  ///< What else has to change in the upgrade.
  Strings outranking_;
  bool must_reuse_ = false;
  bool lacks_values_ = false;
};

}  // namespace

Adopted adopt(const plan::Scope& scope, const AdoptRequest& request) {
  const Deadline deadline(scope.timeout);
  const Watchdog watchdog(deadline);
  plan::Session session(scope, deadline);
  const std::vector<source::Task> releases = session.releases_of_only_upgrader();
  if (releases.size() > 1) {
    throw Error("the upgrader has several releases: " +
                    join_some(mapped(releases, [](const source::Task& task) { return task.subject.name; }), 10),
                "Choose one with --release.");
  }
  for (const helm::ValuesSource& source : releases.front().secrets.values) {
    if (std::error_code ignored; !std::filesystem::equivalent(source.name, request.file_name, ignored)) continue;
    throw Error("the output goes to " + source.name + ", which the upgrade reads too, so the shell may have emptied it",
                "Restore it; `helm get values` shows what the release has. Then print to a new file, and give the "
                "upgrade both.");
  }
  plan::Pipeline pipeline = session.pipeline_for(releases.front());
  plan::Planned& planned = pipeline.run();
  if (!planned.is_whole) {
    if (request.reader == redact::Reader::kPerson) planned.plan.errors.front().reveal();
    throw planned.plan.errors.front().within("cannot tell which patches are endangered");
  }
  // A wrong guess may put any text into a Secret, which does not make it one.
  const redact::Redactor so_far = planned.redactor;
  const Scenario& scenario = planned.scenario;
  const Baseline baseline{{scenario, planned.policy, planned.state, so_far}, pipeline};
  try {
    if (scenario.render_refusal) {
      throw Error("the upgrade does not render: " + scenario.render_refusal->reason,
                  "Mend that first; driftgate --plan says how.");
    }
    if (!scenario.rendered)
      throw Error("there is no chart to look for values in",
                  "Name it with --repo and --chart, and its version with --to.");
    return Adviser(baseline, request).advise();
  } catch (const Error& error) {
    throw redacted(error, baseline.context.redactor, request.reader);
  }
}

}  // namespace driftgate::adopt
