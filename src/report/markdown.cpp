#include "report/drift.hpp"
#include "report/wording.hpp"

namespace driftgate {
namespace {

/// All text outside code passes here, so that none from the cluster becomes markup, a link or a mention.
std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(trim(text))) {
    if (contains("\\`*_[]<>|#!&~@$", std::string_view(&c, 1))) escaped += '\\';
    escaped += c;
  }
  // A list or a rule can only begin a line.
  const size_t first = escaped.find_first_not_of("0123456789");
  if (first != std::string::npos && contains(first == 0 ? "-+=" : ".)", escaped.substr(first, 1)) &&
      (first == 0 || first + 1 == escaped.size() || escaped[first + 1] == ' ')) {
    escaped.insert(first, "\\");
  }
  return replace_all(replace_all(escaped, "://", "\\://"), "www.", "www\\.");
}

class MarkdownWriter {
 public:
  MarkdownWriter(const Report& report, bool with_values) : report_(report), with_values_(with_values) {}

  std::string write() {
    if (report_.is_drift) {
      heading(1, "Patches on Helm releases");
      for (const std::string& text : drift_summary(report_)) paragraph(replace_all(text, "`", ""));
      table(drift_table(report_));
      table(unread_table(report_));
    } else {
      for (const Plan& plan : report_.releases) write_plan(plan);
    }
    return out_ + "Made by driftgate at " + format_time(report_.generated_at) + ".\n";
  }

 private:
  void heading(size_t level, const std::string& text) {
    out_ += std::string(level, '#') + " " + markdown_text(text) + "\n\n";
  }

  void paragraph(const std::string& text) {
    if (!text.empty()) out_ += markdown_text(text) + "\n\n";
  }

  void code(const std::string& language, const Strings& lines) {
    std::string body;
    for (const std::string& line : lines) body += printable(line) + "\n";
    std::string fence = "```";
    while (contains(body, fence)) fence += '`';
    out_ += fence + language + "\n" + body + fence + "\n\n";
  }

  void row(const Strings& cells) {
    for (const std::string& cell : cells) out_ += "| " + markdown_text(cell) + " ";
    out_ += "|\n";
  }

  void table(const Table& shown) {
    if (shown.rows.empty()) return;
    paragraph(shown.title);
    row(shown.columns);
    out_ += "| " + join(Strings(shown.columns.size(), "---"), " | ") + " |\n";
    for (const Strings& cells : shown.rows) row(cells);
    out_ += "\n";
  }

  void section(const std::string& title, const Table& shown) {
    if (!shown.rows.empty()) heading(2, title);
    table(shown);
  }

  void write_plan(const Plan& plan) {
    heading(1, verdict_label(plan.verdict) + ": " + release_and_versions(plan.subject));
    if (plan.subject.words.line.empty()) paragraph("Auto-upgrade: " + join(gate_note(plan, report_.carried_out), " "));
    if (plan.held) paragraph(hold_note(*plan.held, report_.time_of(plan)));
    for (const std::string& note : plan.notes) paragraph(note);
    if (!plan.errors.empty()) heading(2, "Errors");
    for (const Error& error : plan.errors) paragraph(error.sentence());
    for (const Finding& finding : plan.findings) write_finding(finding);
    section("Changes", changes_table(plan));
    section("Not checked", skipped_table(plan.skipped));
    paragraph(guard_note(plan.subject));
    if (const Commands command = add_guard_command(plan.subject); !command.empty()) code("sh", {typed(command)});
    section("History", history_table(plan.history));
    section("Settings", settings_table(plan.subject));
  }

  void write_finding(const Finding& finding) {
    heading(2, to_string(finding.action) + ": " + finding.summary);
    paragraph("Finding " + finding.id + ", rule " + std::string(finding.rule.name) + ".");
    for (const std::string& note : finding_notes(finding)) paragraph(note);
    Table connections{"", {"change", "connection"}};
    for (const ConnectionChange& change : finding.connections) {
      connections.rows.push_back({to_string(change.kind), change.text()});
    }
    table(connections);
    for (const Table& facts : fact_tables(finding.facts)) table(facts);
    if (with_values_ && has_values(finding)) write_values(*finding.patch);
    if (finding.action == Action::kInfo) return;
    for (const auto& [label, prose, commands, aside, promise, must_lift] : finding.remedy) {
      paragraph(label + (label.empty() ? "" : ": ") + prose);
      if (!commands.empty()) code("sh", {typed(commands)});
      paragraph(aside);
    }
  }

  void write_values(const PatchFacts& patch) {
    for (const auto& [label, value] :
         {std::pair("Shipped:", &patch.shipped), std::pair("Live:", &patch.live), std::pair("After:", &patch.after)}) {
      paragraph(std::string(label) + (value->is_null() ? " absent." : ""));
      if (!value->is_null()) code("", value_lines(*value));
    }
  }

  const Report& report_;
  bool with_values_;
  std::string out_;
};

}  // namespace

std::string report_markdown(const Report& report, bool with_values) {
  return MarkdownWriter(report, with_values).write();
}

}  // namespace driftgate
