#include "embedded/report_style.hpp"
#include "report/drift.hpp"
#include "report/picture.hpp"
#include "report/wording.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostNextSteps = 3;
constexpr std::string_view kPageStart = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

Markup html_table(const Table& table) {
  if (table.rows.empty()) return {};
  const auto row = [](const char* tag, const Strings& cells) {
    Markup all;
    for (const std::string& cell : cells) all += Markup(tag, cell);
    return Markup("tr", all);
  };
  Markup rows = (table.title.empty() ? Markup() : Markup("caption", table.title)) + row("th", table.columns);
  for (const Strings& cells : table.rows) rows += row("td", cells);
  return {"div.scroll", Markup("table", rows)};
}

Markup html_section(const std::string& title, const Markup& content) {
  return content.empty() ? content : Markup("section", Markup("h2", title) + content);
}

Markup html_card(const Markup& content) { return content.empty() ? content : Markup("div.card", content); }

/// Sets what stands in backticks as a command.
Markup html_prose(const std::string& text) {
  const Strings pieces = split(text, '`');
  if (pieces.size() % 2 == 0) return Markup(text);
  Markup prose;
  for (size_t i = 0; i < pieces.size(); ++i) prose += i % 2 == 0 ? Markup(pieces[i]) : Markup("kbd", pieces[i]);
  return prose;
}

Markup html_remedy(const Finding& finding) {
  Markup ways;
  if (finding.action == Action::kInfo) return ways;
  for (const auto& [label, prose, commands, aside, promise, must_lift] : finding.remedy) {
    const Markup command = commands.empty() ? Markup() : Markup("code", typed(commands));
    ways += Markup("dt", label) + Markup("dd", Markup(prose) + command + Markup(aside));
  }
  return ways.empty() ? ways : Markup("dl.ways", ways);
}

Markup html_finding_head(const Finding& finding) {
  Markup head(
      "h3", Markup("span.tag." + to_string(finding.action), to_string(finding.action)) + Markup(" " + finding.summary));
  for (const std::string& note : finding_notes(finding)) head += Markup("p", note);
  return head;
}

/// The findings that need a decision, or else a look.
std::vector<const Finding*> pressing_findings(const Plan& plan) {
  std::vector<const Finding*> pressing;
  for (const Finding& finding : plan.findings) {
    if (finding.blocks() || (finding.rule.news && finding.action == Action::kWarn)) {
      pressing.push_back(&finding);
    }
  }
  return pressing;
}

Markup html_next_step(const Plan& plan) {
  Markup steps;
  const std::vector<const Finding*> pressing = pressing_findings(plan);
  for (size_t i = 0; i < std::min(pressing.size(), kMostNextSteps); ++i) {
    steps += html_card(html_finding_head(*pressing[i]) + html_remedy(*pressing[i]));
  }
  if (pressing.size() > kMostNextSteps) {
    steps += Markup("p.aside", "And " + std::to_string(pressing.size() - kMostNextSteps) + " more below.");
  }
  for (size_t i = 0; i < std::min(plan.errors.size(), kMostNextSteps); ++i) {
    const Error& error = plan.errors[i];
    steps += html_card(Markup("h3", Markup("span.tag.warn", "error") + Markup(" " + error.cause())) +
                       Markup("p", error.cure()));
  }
  if (!steps.empty()) return steps;
  const auto warnings = static_cast<size_t>(std::ranges::count(plan.findings, Action::kWarn, &Finding::action));
  return html_card(Markup("p", warnings == 0 ? "Nothing to do."
                                             : "Nothing is urgent. Read the " + count_of(warnings, "warning") +
                                                   " below when you have time."));
}

Markup html_banner(const Plan& plan, const Report& report) {
  Markup banner("h1", Markup("span.verdict", verdict_label(plan.verdict)) +
                          Markup(" " + replace_all(release_and_versions(plan.subject), " -> ", " → ")));
  if (plan.subject.words.line.empty())
    banner += Markup("p", Markup("b", "Auto-upgrade: ") + html_prose(join(gate_note(plan, report.carried_out), " ")));
  if (plan.held) banner += Markup("p", hold_note(*plan.held, report.time_of(plan)));
  for (const std::string& note : plan.notes) banner += Markup("p", note);
  const std::string how = how_it_upgrades(plan.subject);
  banner += Markup("p.aside", "Checked at " + format_time(report.time_of(plan)) +
                                  (plan.subject.context.empty() ? "" : " in " + plan.subject.context) +
                                  (how.empty() ? "" : " for " + how));
  return {"header." + to_string(plan.verdict), banner};
}

Markup html_findings(const Plan& plan, Rule::Topic topic) {
  std::vector<const Finding*> told = pressing_findings(plan);
  told.resize(std::min(told.size(), kMostNextSteps));
  Markup cards;
  for (const Finding& finding : plan.findings) {
    if (finding.rule.topic != topic) continue;
    const std::string place =
        (finding.object ? finding.object->describe(plan.subject.namespace_name) + " " : "") + finding.path;
    Markup evidence = has_values(finding) ? three_versions(*finding.patch) : Markup();
    for (const Table& table : fact_tables(finding.facts)) evidence += html_table(table);
    const Markup label("p.aside",
                       finding.id + " · " + std::string(finding.rule.name) + (place.empty() ? "" : " · " + place));
    if (std::ranges::count(told, &finding) == 0) {
      cards += html_card(html_finding_head(finding) + label + evidence + html_remedy(finding));
    } else if (!evidence.empty()) {
      cards += html_card(Markup("h3", finding.summary) + label + evidence);
    }
  }
  return cards;
}

Markup html_versions(const Plan& plan) {
  const Subject& subject = plan.subject;
  if (subject.installed.empty()) return {};
  return html_card(
      html_table({"",
                  {"chart", "installed", "revision", "target", "withheld"},
                  {{subject.chart, subject.installed, std::to_string(subject.revision), subject.target,
                    plan.held && !plan.held->withheld.empty() ? join(plan.held->withheld, ", ") : "none"}}}));
}

Markup html_changes(const Plan& plan) {
  if (!plan.changes) return {};
  Markup all("p", count_changes(plan) + ". " + restart_note(plan));
  for (const Change& change : *plan.changes) {
    Markup lines;
    for (const std::string& line : change.diff)
      lines += Markup(line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : "span", line);
    const std::string title = to_string(change.kind) + " " + change.object.describe(plan.subject.namespace_name);
    // A stored report has no diff.
    all +=
        lines.empty() ? Markup("div", title) : Markup("details", Markup("summary", title) + Markup("pre.diff", lines));
  }
  return html_card(all);
}

Markup html_guard(const Subject& subject) {
  const std::string note = guard_note(subject);
  if (note.empty()) return {};
  const Commands command = add_guard_command(subject);
  const Markup way = Markup("dt", "Add it") + Markup("dd", Markup("code", typed(command)));
  return html_card(Markup("p", note) + (command.empty() ? Markup() : Markup("dl.ways", way)));
}

Markup html_not_checked(const Plan& plan) {
  Table table = skipped_table(plan.skipped);
  for (const Error& error : plan.errors) table.rows.push_back({"error", error.sentence()});
  for (const Finding& finding : plan.findings) {
    if (finding.action == Action::kUnknown) table.rows.push_back({finding.id, finding.summary});
  }
  return html_card(table.rows.empty() ? Markup("p", "No check was skipped.") : html_table(table));
}

Markup html_plan(const Plan& plan, const Report& report) {
  return {"article", html_banner(plan, report) + html_section("Next step", html_next_step(plan)) +
                         html_section("Connections after the upgrade", connection_picture(plan.findings)) +
                         html_section("Patches", html_findings(plan, Rule::Topic::kPatches)) +
                         html_section("Other findings", html_findings(plan, Rule::Topic::kOther)) +
                         html_section("Values", html_findings(plan, Rule::Topic::kValues)) +
                         html_section("Versions", html_versions(plan) + html_findings(plan, Rule::Topic::kVersions)) +
                         html_section("Changes", html_changes(plan)) +
                         html_section("Not checked", html_not_checked(plan) + html_guard(plan.subject)) +
                         html_section("History", html_card(html_table(history_table(plan.history)))) +
                         html_section("Settings", html_card(html_table(settings_table(plan.subject))))};
}

Markup html_drift(const Report& report) {
  Markup banner("h1", "Patches on Helm releases");
  for (const std::string& text : drift_summary(report)) banner += Markup("p", html_prose(text));
  banner += Markup("p.aside", "Checked at " + format_time(report.generated_at));
  Markup details;
  Strings untouched;
  for (const Plan& plan : report.releases) {
    Markup cards;
    for (const Finding& finding : plan.findings) {
      cards +=
          html_card(Markup("h3", finding.object->describe(plan.subject.namespace_name) + " " + finding.path) +
                    Markup("p", finding.detail) + (has_values(finding) ? three_versions(*finding.patch) : Markup()));
    }
    for (const std::string& note : plan.notes) cards += html_card(Markup("p", note));
    details += html_section(release_and_versions(plan.subject), cards);
    if (plan.findings.empty() && plan.errors.empty()) untouched.push_back(release_name(plan.subject));
  }
  return Markup("header." + to_string(report.verdict()), banner) + html_card(html_table(drift_table(report))) +
         html_card(html_table(unread_table(report))) + details +
         html_section("No patch", html_card(Markup(join(untouched, ", "))));
}

std::string html_page(const std::string& title, const Markup& body) {
  return std::string(kPageStart) + Markup("title", title + " · driftgate").html() + "\n<style>\n" +
         std::string(embedded::report_style) + "</style></head>\n" + Markup("body", Markup("main", body)).html() +
         "</html>\n";
}

}  // namespace

std::string report_html(const Report& report) {
  if (report.is_drift) return html_page("Patches", html_drift(report));
  std::vector<const Plan*> plans;
  plans.reserve(report.releases.size());
  for (const Plan& plan : report.releases) plans.push_back(&plan);
  std::ranges::stable_sort(plans, std::greater<>(), &Plan::verdict);
  Markup body;
  for (const Plan* plan : plans) body += html_plan(*plan, report);
  const std::string title =
      verdict_label(report.verdict()) + " " +
      (plans.size() == 1 ? release_name(plans.front()->subject) : count_of(plans.size(), "release"));
  return html_page(title, body);
}

}  // namespace driftgate
