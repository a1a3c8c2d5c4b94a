#include "report/builders.hpp"
#include "report/wording.hpp"

namespace driftgate::report::doc {
namespace {

constexpr size_t kLongestWhy = 80;

std::string switch_column(const Plan& plan, bool carried_out) {
  const auto& upgrader = plan.subject.upgrader;
  if (!upgrader) return "-";
  if (plan.gate.action() == GateAction::kPause) return carried_out ? "paused" : "would pause";
  if (plan.gate.action() == GateAction::kResume) return carried_out ? "resumed" : "would resume";
  if (upgrader->paused_by() == PausedBy::kOther) return "paused by another";
  return upgrader->paused ? "paused" : "runs";
}

std::string why_column(const Plan& plan) {
  if (plan.verdict == Verdict::kUnknown && !plan.errors.empty()) return plan.errors.front().cause();
  return plan.findings.empty() || plan.findings.front().action == Action::kInfo ? "" : plan.findings.front().summary;
}

/// A row for each release, the gravest first, and a count of the verdicts.
Blocks overview(const Report& report) {
  Table table{"", {"verdict", "release", "version", "upgrader", "why"}, {}, true};
  std::vector<Strings>& rows = table.rows;
  Strings counts;
  for (const Verdict verdict : {Verdict::kHold, Verdict::kUnknown, Verdict::kPermit}) {
    const size_t before = rows.size();
    for (const Plan& plan : report.releases) {
      if (plan.verdict != verdict) continue;
      const Subject& subject = plan.subject;
      rows.push_back({to_string(verdict), subject.namespace_name + "/" + subject.name,
                      subject.installed + (subject.target == subject.installed ? "" : " -> " + subject.target),
                      switch_column(plan, report.carried_out), shorten(why_column(plan), kLongestWhy)});
    }
    if (rows.size() > before) counts.push_back(std::to_string(rows.size() - before) + " " + to_string(verdict));
  }
  const std::string count =
      count_of(report.releases.size(), "release") + (counts.empty() ? "" : ": ") + join(counts, ", ");
  return {Block{kTerminal, table}, Block{kTerminal, Paragraph{count}}};
}

}  // namespace

Document plans_document(const Report& report, const Extras& extras) {
  const bool is_one = report.releases.size() == 1;
  Document document{
      verdict_label(report.verdict()) + " " +
      (is_one ? release_name(report.releases.front().subject) : count_of(report.releases.size(), "release"))};
  for (const Plan& plan : report.releases) {
    Article& article = document.articles.emplace_back(plan_article(plan, report, extras));
    if (is_one) continue;
    // Among several releases, a permit has only its row in the short text.
    if (plan.verdict == Verdict::kPermit && plan.errors.empty()) article.views = kDetail;
    article.blocks.push_back({kTerminal, Gap{}});
  }
  Blocks& closing = document.closing;
  if (!is_one) closing = overview(report);
  if (!report.not_gated.empty())
    closing.push_back({kTerminal, Paragraph{"Not gated: " + join_some(report.not_gated, 10)}});
  for (const Unmarked& found : report.unmarked) {
    closing.push_back(
        {kTerminal, Paragraph{"CronJob " + found.name +
                              " runs helm upgrade, and is not gated. To opt it in: " + typed(found.opt_in)}});
  }
  return document;
}

}  // namespace driftgate::report::doc
