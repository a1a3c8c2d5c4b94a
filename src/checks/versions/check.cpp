#include "checks/versions/check.hpp"

#include "chart/ledger.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::versions {
namespace {

Json changed_files(const chart::ContentChange& change) {
  Json files = Json::array();
  for (const std::string& path : change.working) files.push_back({{"file", as_name(path)}, {"affectsUpgrade", true}});
  for (const std::string& path : change.inert) files.push_back({{"file", as_name(path)}, {"affectsUpgrade", false}});
  return {{"files", files}};
}

void tell_as_harmless(Draft& finding) {
  finding.action = Action::kInfo;
  finding.detail = "Nothing differs but documentation or tests.";
  finding.remedy = {rules::way("", rules::kNothingToDo)};
}

Draft dark_finding(const Scenario& scenario, const predict::DarkChange& dark) {
  const Subject& subject = scenario.subject;
  Draft finding = rules::target_finding(scenario, kVersionShipsDark, std::nullopt, "", dark.fingerprint);
  finding.summary = "The installed " + as_name(subject.installed) +
                    " differs from the one published under that version: " + as_name(dark.change.text());
  finding.facts = changed_files(dark.change);
  // It is news only where no upgrade is about to deliver it.
  if (dark.change.working.empty() || !subject.upgrade.skips_same_version || subject.target != subject.installed)
    finding.rule.news.reset();
  if (dark.change.working.empty()) {
    tell_as_harmless(finding);
  } else if (!subject.upgrade.skips_same_version && subject.target == subject.installed) {
    finding.detail = "Nothing shows that the " + scenario.operation() +
                     " compares version numbers first, so it is judged as delivering that change.";
    finding.remedy = {rules::way("Ship it openly", "have the chart's author publish it under a new version"),
                      rules::way("Or take it now", rules::upgrade_command(scenario, rules::with_new_defaults))};
  } else if (subject.target != subject.installed) {
    finding.detail = "The upgrader compares version numbers, so it never delivered that change.";
    finding.remedy = {
        rules::way("Check it", "the upgrade to " + as_name(subject.target) + " delivers it, if that version has it")};
  } else {
    finding.detail = "The upgrader compares version numbers, so it will never deliver that change.";
    finding.remedy = {rules::way("Ship it", "have the chart's author publish it under a new version"),
                      rules::way("Or take it now", rules::upgrade_command(scenario, rules::with_new_defaults))};
  }
  if (!dark.not_compared.empty())
    finding.detail += " Not compared: " + join_texts(as_names(dark.not_compared), "; ") + ".";
  return finding;
}

void judge_dark(const rules::Context& context, const predict::DarkChange& dark, rules::Outcome& outcome) {
  const Draft& finding = outcome.findings.emplace_back(dark_finding(context.scenario, dark));
  const PolicyRule* rule = context.policy.rule_for(finding);
  if (!finding.rule.news || (rule != nullptr && rule->action == Action::kInfo)) return;
  outcome.edits.emplace_back([id = finding.id, news = *finding.rule.news](State& state) -> std::vector<Notification> {
    if (std::exchange(state.memory.dark_announced, id) == id) return {};
    return {{.kind = Notification::Kind::kHarmDone, .news = news, .findings = {id}}};
  });
}

/// The summary, and the detail.
std::pair<Text, Text> collision_wording(const Text& version, const chart::Collision& collision) {
  const Text files = collision.change.empty() ? "" : ": " + as_name(collision.change.text());
  switch (collision.kind) {
    case chart::Collision::Kind::kChanged:
      return {
          version + " was published again with other content" + files,
          "driftgate first saw it at " + as_name(collision.other) + ". Clusters that took it then run another chart."};
    case chart::Collision::Kind::kListedTwice:
      return {"The index lists " + version + " twice, with different content" + files,
              "Which of them Helm takes depends on their order in the index."};
    case chart::Collision::Kind::kTie:
      return {version + " and " + as_name(collision.other) + " tie for the newest version" + files,
              "Build metadata does not order versions, so Helm's choice depends on their order in the index."};
    case chart::Collision::Kind::kWrongDigest:
      return {"The archive of " + version + " does not match the index's digest",
              "It was replaced after the index was written, or a cache serves another. Helm does not check this."};
    case chart::Collision::Kind::kMislabelled:
      break;
  }
  return {"The archive published as " + version + " says in its Chart.yaml that it is " + as_name(collision.other),
          "The release would be recorded as " + as_name(collision.other) +
              ", so the upgrader would never find it up to date."};
}

Draft collision_finding(const Scenario& scenario, const chart::Collision& collision) {
  const bool is_tie = collision.kind == chart::Collision::Kind::kTie;
  const auto [summary, detail] = collision_wording(as_name(scenario.subject.target), collision);
  Draft finding = rules::target_finding(scenario, kVersionCollision, std::nullopt, "", summary.raw());
  finding.summary = summary;
  finding.detail = detail;
  if (!collision.change.empty()) finding.facts = changed_files(collision.change);
  finding.remedy = {rules::way("Fix it", Text("have the chart's author publish a new version") +
                                             (is_tie ? ", or give the upgrader one of them as its --version" : "")),
                    rules::way("Take it as it is", rules::accept_command(scenario, finding))};
  if (collision.change.working.empty() && (is_tie || !collision.change.empty())) tell_as_harmless(finding);
  return finding;
}

struct VersionFacts {
  std::optional<predict::DarkChange> dark;
  std::vector<chart::Collision> collisions;
  std::vector<chart::Sighting> sightings;  ///< Of this run.
  std::optional<Retreat> retreat;
  std::optional<Strings> missing;
  std::optional<Draft> unasked;
};

void compare_with_first_sighting(const chart::TargetChart& target, const Json& ledger, Time now, VersionFacts& facts) {
  facts.collisions = target.collisions;
  const chart::Sighting seen{text_at(target.files.metadata(), {"name"}), target.version, now, target.content};
  const auto first = chart::first_sighting(ledger, seen.chart, seen.version);
  // An archive that is not the one promised is no measure for later ones.
  const auto is_suspect = [](const chart::Collision& collision) {
    return collision.kind != chart::Collision::Kind::kTie;
  };
  if (first || std::ranges::none_of(target.collisions, is_suspect)) facts.sightings.push_back(seen);
  if (!first) return;
  const chart::ContentChange change = chart::compare_content(first->content, chart::abridged(seen.content));
  if (!change.empty()) facts.collisions.push_back({chart::Collision::Kind::kChanged, change, format_time(first->at)});
}

VersionFacts gather_versions(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  if (!lookups.inputs.charts) return {};
  if (const std::string problem = chart::ledger_problem(lookups.state.ledger); !problem.empty()) {
    remarks.skipped.push_back({"chart versions against their first sightings", problem});
  }
  const Subject& subject = scenario.subject;
  const predict::InstalledChart& installed = lookups.installed(remarks);
  VersionFacts facts{.dark = installed.dark,
                     .retreat = find_retreat(scenario, lookups, remarks),
                     .missing = find_missing_versions(scenario, lookups)};
  if (installed.content)
    facts.sightings = {{subject.chart, subject.installed, scenario.taken_at, *installed.content, true}};
  // The installed version is version-ships-dark's business, unless it was asked for.
  const auto& target = lookups.inputs.charts->target;
  if (target) facts.unasked = find_unasked_version(scenario, *target, remarks);
  if (target && target->is_published &&
      (target->version != subject.installed || lookups.inputs.task.subject.upgrade.to == target->version)) {
    compare_with_first_sighting(*target, lookups.state.ledger, scenario.taken_at, facts);
  }
  return facts;
}

void judge_versions(const rules::Context& context, const VersionFacts& facts, rules::Outcome& outcome) {
  if (facts.dark) judge_dark(context, *facts.dark, outcome);
  for (const chart::Collision& collision : facts.collisions)
    outcome.findings.push_back(collision_finding(context.scenario, collision));
  if (facts.unasked) outcome.findings.push_back(*facts.unasked);
  if (facts.retreat) judge_retreat(context.scenario, *facts.retreat, outcome);
  if (facts.missing) judge_missing_versions(context, *facts.missing, outcome);
  outcome.edits.emplace_back([seen = facts.sightings](State& state) {
    state.ledger = chart::with_sightings(state.ledger, seen);
    return std::vector<Notification>();
  });
}

}  // namespace

rules::Check versions_check() { return rules::make_check(gather_versions, judge_versions); }

}  // namespace driftgate::checks::versions
