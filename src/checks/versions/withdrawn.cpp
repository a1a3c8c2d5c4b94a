#include "checks/versions/check.hpp"
#include "redact/urls.hpp"
#include "rules/commands.hpp"

namespace driftgate::checks::versions {
namespace {

/// Caches in front of a repository keep an index for minutes.
constexpr std::chrono::hours kWaitForMissingVersion{1};

}  // namespace

std::optional<Strings> find_missing_versions(const Scenario& scenario, const rules::Lookups& lookups) {
  const Subject& subject = scenario.subject;
  const auto& held = lookups.state.memory.held;
  const auto& target = lookups.inputs.charts->target;
  if (target && !target->is_published) return std::nullopt;
  if (!held || !is_one_of(held->source, {"", redact::digest_if_url(subject.source())})) return Strings();
  const std::string& wanted = lookups.inputs.task.subject.upgrade.to;
  const auto range = VersionRange::parse(wanted.empty() ? "*" : wanted);
  const auto newest_known = std::max(parse_version(subject.target), parse_version(subject.installed));
  Strings missing = held->withheld;
  std::erase_if(missing, [&](const std::string& text) {
    const auto version = parse_version(text);
    return !version || version <= newest_known || !range || !range->admits(*version);
  });
  return missing;
}

void judge_missing_versions(const rules::Context& context, const Strings& missing, rules::Outcome& outcome) {
  const Time now = context.scenario.taken_at;
  std::map<std::string, Time> since;
  for (const std::string& version : missing) {
    const auto known = context.state.memory.missing.find(version);
    since[version] = known == context.state.memory.missing.end() ? now : known->second;
    const Time until = since[version] + kWaitForMissingVersion;
    if (now >= until) continue;
    Draft finding = make_finding(kVersionWithdrawn, std::nullopt, "", version);
    finding.summary = as_name(version) + " was held, and is now missing from the repository";
    finding.detail = "A cache may have served an old index, and the upgrader could still find that version.";
    finding.remedy = {rules::way("Wait", "if it stays away, this hold ends at " + as_name(format_time(until))),
                      rules::way("If it was withdrawn", rules::accept_command(context.scenario, finding))};
    outcome.findings.push_back(std::move(finding));
  }
  outcome.edits.emplace_back([since](State& state) {
    state.memory.missing = since;
    return std::vector<Notification>();
  });
}

}  // namespace driftgate::checks::versions
