#include "checks/versions/check.hpp"
#include "rules/commands.hpp"

namespace driftgate::checks::versions {
namespace {

/// Twice what Helm keeps by default. Each is a download, on every run that has a newer version.
constexpr int kMostRevisionsSearched = 20;

/// Is shown the earlier revisions, the newest first, for as long as it returns true.
class RetreatSearch {
 public:
  RetreatSearch(const Subject& subject, const helm::Record& deployed) : subject_(subject) { note_successor(deployed); }

  bool operator()(const helm::Record& record) {
    const bool is_target = record.chart_name() == subject_.chart && record.chart_version() == subject_.target;
    if (is_target && rollback_ && (record.has_succeeded || !found)) {
      found = rollback_;
      found->revision = record.revision;
      found->had_succeeded = record.has_succeeded;
    }
    if (is_target && record.has_succeeded) return false;
    if (record.has_succeeded) note_successor(record);
    return ++seen_ < kMostRevisionsSearched;
  }

  std::optional<Retreat> found;

 private:
  void note_successor(const helm::Record& record) {
    rollback_.reset();
    if (record.is_rollback) rollback_ = Retreat{.rollback = record.revision, .at = record.made_at};
  }

  const Subject& subject_;
  std::optional<Retreat> rollback_;  ///< Where the next revision that succeeded was one.
  int seen_ = 0;
};

}  // namespace

std::optional<Retreat> find_retreat(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  const Subject& subject = scenario.subject;
  const helm::Release& release = lookups.inputs.release;
  if (subject.target == subject.installed || release.is_new() || subject.revision < 3) return std::nullopt;
  RetreatSearch search(subject, release.deployed);
  try {
    helm::visit_earlier_records(lookups.cluster.api(), release, std::ref(search));
  } catch (const Error& error) {
    remarks.cannot_check("whether " + subject.target + " was rolled back", error, error.cause());
  }
  return search.found;
}

void judge_retreat(const Scenario& scenario, const Retreat& retreat, rules::Outcome& outcome) {
  const Subject& subject = scenario.subject;
  const Text revision = "Revision " + as_number(retreat.revision);
  Draft finding = make_finding(kVersionRolledBack, std::nullopt, "", subject.target + revision.raw());
  const Text when = retreat.at ? ", " + as_name(describe_duration(scenario.taken_at - *retreat.at)) + " ago" : "";
  const Text rollback = "revision " + as_number(retreat.rollback) + " rolled it back" + when + ".";
  if (retreat.had_succeeded) {
    finding.summary = "The " + scenario.operation() + " would install " + as_name(subject.target) +
                      " again, which was deployed and then rolled back";
    finding.detail = revision + " deployed it, and " + rollback;
    finding.remedy = {rules::way("Wait", "a newer version ends this hold"),
                      rules::way("Take it again", rules::accept_command(scenario, finding))};
  } else {
    finding.action = Action::kWarn;
    finding.summary = "An earlier upgrade to " + as_name(subject.target) + " did not succeed, and was rolled back";
    finding.detail = revision + " failed or was stuck, and " + rollback;
    finding.remedy = {rules::way("Check it", "`helm history` says what went wrong; the same may happen again")};
  }
  outcome.findings.push_back(std::move(finding));
}

}  // namespace driftgate::checks::versions
