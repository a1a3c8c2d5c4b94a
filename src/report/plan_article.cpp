#include <ranges>

#include "report/builders.hpp"
#include "report/wording.hpp"

namespace driftgate::report::doc {
namespace {

constexpr const char* kConnections = "Connections after the upgrade";
constexpr const char* kChanges = "Changes";
constexpr const char* kNotChecked = "Not checked";
constexpr const char* kHistory = "History";
constexpr const char* kSettings = "Settings";

/// "1 to create, 4 to update", or else what was not predicted.
std::string count_changes(const Plan& plan) {
  Strings counts;
  for (const Change::Kind kind : {Change::Kind::kCreate, Change::Kind::kUpdate, Change::Kind::kDelete}) {
    if (const auto count = std::ranges::count(*plan.changes, kind, &Change::kind); count > 0)
      counts.push_back(std::to_string(count) + " to " + to_string(kind));
  }
  if (plan.has_all_changes()) return counts.empty() ? "No object changes" : join(counts, ", ");
  return counts.empty() ? "Not predicted: " + join(plan.not_predicted, "; ") : "At least " + join(counts, ", ");
}

void add_changes(const Plan& plan, const Extras& extras, Blocks& blocks) {
  if (!plan.changes) return;
  Table table{"", {"change", "object"}};
  Strings restarts;
  for (const Change& change : *plan.changes) {
    const std::string object = change.object.describe(plan.subject.namespace_name);
    table.rows.push_back({to_string(change.kind) + (change.restarts ? ", restart" : ""), object});
    if (change.restarts) restarts.push_back(object);
  }
  Strings lines = {count_changes(plan) + (plan.changes->empty() || extras.diff ? "" : " (--diff shows them)")};
  if (!restarts.empty()) lines.push_back(join_some(restarts, 4) + " will restart.");
  for (const std::string& line : lines)
    blocks.push_back({kTerminal | kPage, Paragraph{line, Paragraph::Style::kSubtitle}, kChanges});
  // On the page, the titles of the diffs are this list.
  blocks.push_back({kDetail & ~kPage, table, kChanges});
}

void add_diffs(const Plan& plan, Blocks& blocks) {
  if (!plan.changes) return;
  for (const Change& change : *plan.changes) {
    const std::string title = to_string(change.kind) + " " + change.object.describe(plan.subject.namespace_name);
    blocks.push_back({kEssential, Diff{title, change.diff}, kChanges});
  }
}

Table versions_table(const Plan& plan) {
  const Subject& subject = plan.subject;
  const std::string withheld = plan.held && !plan.held->withheld.empty() ? join(plan.held->withheld, ", ") : "none";
  Table table{"", {"chart", "installed", "revision", "target", "withheld"}};
  if (!subject.installed.empty())
    table.rows.push_back(
        {subject.chart, subject.installed, std::to_string(subject.revision), subject.target, withheld});
  return table;
}

/// What becomes of the upgrader, and other things to know.
void add_notes(const Plan& plan, const Report& report, Blocks& blocks) {
  const Subject& subject = plan.subject;
  if (subject.words.line.empty())
    blocks.push_back({kEssential, Advice{"Auto-upgrade: ", gate_note(plan, report.carried_out)}});
  // Of a hold that begins with this run, the text's headline has told all.
  if (plan.held) {
    blocks.push_back({plan.held->since < report.generated_at ? kEssential : kBackground,
                      Paragraph{hold_note(*plan.held, report.time_of(plan))}});
  }
  for (const std::string& note : plan.notes) blocks.push_back({kEssential, Paragraph{note}});
  const std::string how = how_it_upgrades(subject);
  const std::string checked = "Checked at " + format_time(report.time_of(plan)) +
                              (subject.context.empty() ? "" : " in " + subject.context) +
                              (how.empty() ? "" : " for " + how);
  blocks.push_back({kPage, Paragraph{checked, Paragraph::Style::kAside}});
}

void add_not_checked(const Plan& plan, Blocks& blocks) {
  Table table{"", {"check", "why not"}};
  for (const Skipped& skipped : plan.skipped) table.rows.push_back({skipped.check, skipped.cause});
  blocks.push_back({kMarkdown, table, kNotChecked});
  // The page has only the first few of these at its top.
  for (const Error& error : plan.errors) table.rows.push_back({"error", error.sentence()});
  for (const Finding& finding : plan.findings) {
    if (finding.action == Action::kUnknown) table.rows.push_back({finding.id, finding.summary});
  }
  if (table.rows.empty()) blocks.push_back({kPage, Paragraph{"No check was skipped."}, kNotChecked});
  blocks.push_back({kPage, table, kNotChecked});

  // While the upgrade is held, there are more pressing things to read than that the guard is missing.
  const bool needs_guard =
      plan.verdict == Verdict::kPermit && !plan.gate.observes && !add_guard_command(plan.subject).empty();
  for (Block& block : guard_blocks(plan.subject, needs_guard ? kEssential : kDetail))
    blocks.emplace_back(std::move(block)).section = kNotChecked;
  for (const Skipped& skipped : plan.skipped) blocks.push_back({kVerbose, skipped_line(skipped)});
}

Table history_table(const std::vector<VerdictChange>& history) {
  Table table{"", {"since", "verdict", "installed", "target", "why"}};
  for (const VerdictChange& change : std::views::reverse(history)) {
    table.rows.push_back(
        {format_time(change.at), to_string(change.verdict), change.installed, change.target, change.why});
  }
  return table;
}

void add_settings(const Subject& subject, Blocks& blocks) {
  Table table{"", {"setting", "value", "source"}};
  for (const auto& [name, setting] : subject.settings) {
    table.rows.push_back({name, setting.value, setting.source});
    blocks.push_back({kVerbose, Paragraph{"Setting " + name + ": " + setting.value + "  (" + setting.source + ")"}});
  }
  blocks.push_back({kBackground, table, kSettings});
}

}  // namespace

Blocks guard_blocks(const Subject& subject, Views views) {
  Blocks blocks;
  if (const std::string note = guard_note(subject); !note.empty()) blocks.push_back({views, Paragraph{note}});
  if (const Commands add = add_guard_command(subject); !add.empty())
    blocks.push_back({views, Command{"Add it", typed(add)}});
  return blocks;
}

Article plan_article(const Plan& plan, const Report& report, const Extras& extras) {
  const Subject& subject = plan.subject;
  Article article{.sections = {kNextStep, kErrors, kConnections, kPatches, kOtherFindings, kValues, kVersions, kChanges,
                               kNotChecked, kHistory, kSettings}};
  Blocks& blocks = article.blocks;
  blocks.push_back(
      {kEssential, Headline{tone_of(plan.verdict), verdict_label(plan.verdict), release_and_versions(subject),
                            subject.context, subject.target.empty() ? "" : how_it_upgrades(subject)}});
  add_changes(plan, extras, blocks);
  blocks.push_back({kPage, versions_table(plan), kVersions});
  blocks.push_back({kPage, picture_of(plan), kConnections});
  auto [findings, hidden] = finding_blocks(plan, extras);
  append(blocks, std::move(findings));
  blocks.push_back({kTerminal, Gap{}});
  add_notes(plan, report, blocks);
  add_not_checked(plan, blocks);
  blocks.push_back({kBackground, history_table(plan.history), kHistory});
  add_settings(subject, blocks);
  if (!hidden.empty()) blocks.push_back({kShort, Paragraph{"Also: " + hidden + " (-v shows them)."}});
  if (extras.diff) add_diffs(plan, blocks);
  return article;
}

}  // namespace driftgate::report::doc
