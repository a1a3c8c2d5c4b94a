#include "report/drift.hpp"
#include "report/forms.hpp"
#include "report/wording.hpp"

namespace driftgate {
namespace {

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kBold = "1";
constexpr std::string_view kPlain;
constexpr size_t kMargin = 10;
constexpr size_t kWidestColumn = 40;
constexpr size_t kMostShownErrors = 5;
constexpr size_t kMostShownWarnings = 10;

std::string headline(const Subject& subject) {
  const std::string how = subject.target.empty() ? "" : how_it_upgrades(subject);
  return (subject.context.empty() ? "" : subject.context + "  ") + release_and_versions(subject) +
         (how.empty() ? "" : "  (" + how + ")");
}

/// "1 warning, 2 patches that survive".
std::string count_hidden(const std::vector<Finding>& hidden) {
  const auto warnings = static_cast<size_t>(std::ranges::count(hidden, Action::kWarn, &Finding::action));
  std::map<std::pair<std::string_view, std::string_view>, size_t> infos;
  for (const Finding& finding : hidden) {
    if (finding.action == Action::kInfo) ++infos[finding.rule.counted_as];
  }
  Strings parts;
  if (warnings > 0) parts.push_back(count_of(warnings, "warning"));
  for (const auto& [words, count] : infos) parts.push_back(count_of(count, words.first, words.second));
  return join(parts, ", ");
}

class TextWriter {
 public:
  TextWriter(const Report& report, const TextStyle& style) : report_(report), style_(style) {}

  std::string write() {
    if (report_.is_drift) return write_drift();
    const bool several = report_.releases.size() != 1;
    for (const Plan& plan : report_.releases) {
      if (several && plan.verdict == Verdict::kPermit && plan.errors.empty() && !style_.verbose) continue;
      write_plan(plan);
      if (several) out_ += "\n";
    }
    for (const std::string& row : several ? summary_table(report_) : Strings()) line(row);
    if (!report_.not_gated.empty()) line("Not gated: " + join_some(report_.not_gated, 10));
    for (const Unmarked& found : report_.unmarked) {
      line("CronJob " + found.name + " runs helm upgrade, and is not gated. To opt it in: " + typed(found.opt_in));
    }
    return std::move(out_);
  }

 private:
  /// All text passes here, so that none from the cluster can drive the terminal.
  std::string paint(std::string_view colour, const std::string& text) const {
    if (!style_.colour || colour.empty() || text.empty()) return printable(text);
    return "\x1b[" + std::string(colour) + "m" + printable(text) + "\x1b[0m";
  }

  void line(const std::string& text) { out_ += printable(text) + "\n"; }

  void entry(std::string_view colour, const std::string& label, const std::string& text,
             std::string_view weight = kPlain) {
    out_ += paint(colour, label) + std::string(kMargin - std::min(label.size(), kMargin - 1), ' ') +
            paint(weight, text) + "\n";
  }

  void indented(const std::string& text) {
    if (!text.empty()) entry(kPlain, "", text);
  }

  std::string write_drift() {
    for (const Table& table : {drift_table(report_), unread_table(report_)}) {
      if (table.rows.empty()) continue;
      for (const std::string& row : aligned(table)) line(row);
      out_ += "\n";
    }
    for (const Plan& plan : report_.releases) {
      if (!style_.verbose) break;
      line(release_and_versions(plan.subject) + ": " + count_of(plan.findings.size(), "patch", "patches"));
      for (const Finding& finding : plan.findings) write_finding(finding);
      for (const std::string& note : plan.notes) line(note);
      for (const Skipped& skipped : plan.skipped) line("Not checked: " + skipped.check + ": " + skipped.cause);
      out_ += "\n";
    }
    for (const std::string& text : drift_summary(report_)) line(text);
    return std::move(out_);
  }

  void write_plan(const Plan& plan) {
    if (plan.verdict == Verdict::kHold) out_ += paint(kRed, "HOLD");
    if (plan.verdict == Verdict::kUnknown) out_ += paint(kYellow, "UNKNOWN");
    if (plan.verdict == Verdict::kPermit) out_ += paint(kGreen, "PERMIT");
    line("  " + headline(plan.subject));
    write_changes(plan);

    // Beside a finding that blocks, warnings only distract. A lost patch is harm already done.
    const Action mildest = std::ranges::any_of(plan.findings, &Finding::blocks) ? Action::kUnknown : Action::kWarn;
    Findings brief;
    Findings hidden;
    const Finding* unknown = nullptr;
    for (const Finding& finding : plan.findings) {
      // One missing right may hide the same thing for many objects. The ways out are told once.
      if (!style_.verbose && finding.action == Action::kUnknown) {
        if (unknown != nullptr && unknown->detail == finding.detail) {
          out_ += "\n";
          entry(kYellow, finding.id, finding.summary, kBold);
          indented("The same cause, and the same ways out.");
          continue;
        }
        unknown = &finding;
      }
      if (style_.verbose || finding.blocks() || (finding.rule.news && finding.action == Action::kWarn)) {
        write_finding(finding);
      } else {
        (finding.action <= mildest && brief.size() < kMostShownWarnings ? brief : hidden).push_back(finding);
      }
    }
    if (!brief.empty()) out_ += "\n";
    for (const Finding& finding : brief) {
      entry(kYellow, finding.id, "Warning: " + finding.summary);
      if (finding.acceptance) indented(acceptance_note(*finding.acceptance));
    }
    if (!brief.empty()) indented("-v says why, and what to do.");
    write_acceptance(plan);
    write_errors(plan.errors);
    out_ += "\n";
    write_closing(plan, hidden);
    if (style_.diff && plan.changes) write_diff(*plan.changes);
  }

  void write_changes(const Plan& plan) {
    if (!plan.changes) return;
    const std::string margin(verdict_label(plan.verdict).size() + 2, ' ');
    line(margin + count_changes(plan) + (plan.changes->empty() || style_.diff ? "" : " (--diff shows them)"));
    if (const std::string note = restart_note(plan); !note.empty()) line(margin + note);
    if (style_.verbose && !plan.changes->empty()) write_table(changes_table(plan));
  }

  void write_diff(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      out_ += "\n";
      for (size_t i = 0; i < change.diff.size(); ++i) {
        const char mark = change.diff[i].front();
        out_ += paint(i < 2         ? kBold
                      : mark == '+' ? "32"
                      : mark == '-' ? "31"
                      : mark == '@' ? "36"
                                    : kPlain,
                      change.diff[i]) +
                "\n";
      }
    }
  }

  /// One command for all the holds, in place of one under each.
  void write_acceptance(const Plan& plan) {
    Strings ids;
    Strings command;
    for (const Finding& finding : plan.findings) {
      const auto way = std::ranges::find_if(finding.remedy, &Remedy::accepts);
      if (!finding.blocks() || way == finding.remedy.end()) continue;
      ids.push_back(finding.id);
      command = way->commands.front().argv;
    }
    if (ids.empty()) return;
    out_ += "\n";
    const bool is_for_one_run = command[2] == "--accept";
    const auto id = command.begin() + (is_for_one_run ? 3 : 2);
    line("To go ahead all the same:  " +
         typed(Strings(command.begin(), id) + (is_for_one_run ? Strings{join(ids, ",")} : ids) +
               Strings(id + 1, command.end())));
  }

  void write_finding(const Finding& finding) {
    out_ += "\n";
    const std::string grade = finding.action == Action::kWarn ? "Warning: " : "";
    const std::string_view colour = finding.action == Action::kInfo ? kPlain : kYellow;
    entry(finding.action == Action::kHold ? kRed : colour, finding.id, grade + finding.summary, kBold);
    for (const ConnectionChange& change : finding.connections) {
      if (style_.verbose && finding.connections.size() > 1)
        indented("  " + to_string(change.kind) + "  " + change.text());
    }
    for (const std::string& note : finding_notes(finding)) indented(note);
    if (style_.verbose) indented("Rule: " + std::string(finding.rule.name));
    if (style_.verbose && has_values(finding)) write_values(*finding.patch);
    if (style_.verbose) {
      for (const Table& table : fact_tables(finding.facts)) write_table(table);
    }
    if (finding.action == Action::kInfo) return;
    Remedies ways = finding.remedy;
    if (finding.blocks()) std::erase_if(ways, std::mem_fn(&Remedy::accepts));
    for (const std::string& way : remedy_lines(ways)) indented(way);
  }

  void write_values(const PatchFacts& patch) {
    for (const auto& [label, value] : {std::pair("shipped  ", &patch.shipped), std::pair("live     ", &patch.live),
                                       std::pair("after    ", &patch.after)}) {
      Strings lines = split(value->is_null() ? "(absent)" : trim(plain_text(*value)), '\n');
      if (value->is_array() && to_text(*value).size() > 80) {
        lines.clear();
        for (const Json& element : *value) lines.push_back("- " + plain_text(element));
      }
      for (size_t i = 0; i < lines.size(); ++i) indented(std::string("  ") + (i == 0 ? label : "         ") + lines[i]);
    }
  }

  void write_table(Table table) {
    indented(table.title.empty() ? "" : "  " + table.title + ":");
    table.rows.insert(table.rows.begin(), table.columns);
    std::vector<size_t> widths(table.columns.size());
    for (const Strings& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], std::min(row[i].size(), kWidestColumn));
    }
    for (const Strings& row : table.rows) {
      std::string cells;
      for (size_t i = 0; i < row.size(); ++i) {
        cells += "  " + row[i] + std::string(widths[i] - std::min(row[i].size(), widths[i]), ' ');
      }
      indented(cells.substr(0, cells.find_last_not_of(' ') + 1));
    }
  }

  void write_errors(const std::vector<Screened<Error>>& errors) {
    const size_t shown = style_.verbose ? errors.size() : std::min(errors.size(), kMostShownErrors);
    for (size_t i = 0; i < shown; ++i) {
      if (i == 0 || errors[i].cure() != errors[i - 1].cure()) out_ += "\n";
      entry(kYellow, "error", errors[i].cause(), kBold);
      if (i + 1 == shown || errors[i].cure() != errors[i + 1].cure()) indented(errors[i].cure());
    }
    if (shown < errors.size()) indented("And " + count_of(errors.size() - shown, "more error") + " (-v shows them).");
  }

  void write_closing(const Plan& plan, const std::vector<Finding>& hidden) {
    const Strings gate = plan.subject.words.line.empty() ? gate_note(plan, report_.carried_out) : Strings();
    for (size_t i = 0; i < gate.size(); ++i) line((i == 0 ? "Auto-upgrade: " : "") + gate[i]);
    // Of a hold that only begins, the headline has told all.
    if (plan.held && plan.held->since < report_.generated_at) line(hold_note(*plan.held, report_.time_of(plan)));
    for (const std::string& note : plan.notes) line(note);
    // While the upgrade is held, there are more pressing things to read.
    if (style_.verbose ||
        (plan.verdict == Verdict::kPermit && !plan.gate.observes && !add_guard_command(plan.subject).empty())) {
      for (const std::string& text : guard_lines(plan.subject)) line(text);
    }
    if (style_.verbose) {
      for (const Skipped& skipped : plan.skipped) line("Not checked: " + skipped.check + ": " + skipped.cause);
      for (const auto& [name, setting] : plan.subject.settings) {
        line("Setting " + name + ": " + setting.value + "  (" + setting.source + ")");
      }
      return;
    }
    if (!hidden.empty()) line("Also: " + count_hidden(hidden) + " (-v shows them).");
  }

  const Report& report_;
  TextStyle style_;
  std::string out_;
};

}  // namespace

std::string report_text(const Report& report, const TextStyle& style) { return TextWriter(report, style).write(); }

}  // namespace driftgate
