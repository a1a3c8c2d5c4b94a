#include "report/wording.hpp"

#include <ranges>

#include "base/yaml.hpp"

namespace driftgate {
namespace {

std::string fact_cell(const Json& value) {
  const bool is_words = value.is_array() && !value.empty() && std::ranges::all_of(list_at(value, {}), &Json::is_string);
  if (is_words) return join(strings_at(value, {}), ", ");
  return value.is_null() ? "" : plain_text(value);
}

bool is_list_of_records(const Json& value) {
  return value.is_array() && !value.empty() && std::ranges::all_of(list_at(value, {}), &Json::is_object);
}

Table records_table(const std::string& title, const Json& records) {
  Table table{title};
  for (const Json& record : records) {
    for (const auto& [key, value] : map_at(record, {})) {
      if (!is_listed(key, table.columns)) table.columns.push_back(key);
    }
  }
  // JSON keys come in alphabetical order, and what names a row reads best first.
  std::ranges::stable_partition(table.columns, [](const std::string& column) {
    return is_one_of(column, {"key", "name", "object", "path", "version"});
  });
  for (const Json& record : records) {
    Strings& row = table.rows.emplace_back();
    for (const std::string& column : table.columns) row.push_back(fact_cell(at(record, {column})));
  }
  return table;
}

}  // namespace

std::string verdict_label(Verdict verdict) {
  return std::array{"PERMIT", "UNKNOWN", "HOLD"}.at(static_cast<size_t>(verdict));
}

std::string release_name(const Subject& subject) {
  return subject.namespace_name + (subject.name.empty() ? "" : "/" + subject.name);
}

std::string release_and_versions(const Subject& subject) {
  if (subject.installed.empty())
    return release_name(subject) + (subject.target.empty() ? "" : " (new) -> " + subject.target);
  return release_name(subject) + " " + subject.installed +
         (subject.target == subject.installed ? "" : " -> " + subject.target);
}

std::string how_it_upgrades(const Subject& subject) {
  if (!subject.helm.is_settled()) return "";
  Strings numbers = split(subject.helm.name.empty() ? "of any version" : subject.helm.name, '.');
  numbers.resize(std::min<size_t>(numbers.size(), 2));
  Strings how = {"Helm " + join(numbers, ".")};
  if (subject.upgrade.is_rollback()) how.emplace_back("rollback");
  if (subject.upgrade.flags.values_mode != ValuesMode::kDefault)
    how.push_back("--" + to_string(subject.upgrade.flags.values_mode));
  if (subject.apply == ApplyMethod::kServerSide) how.emplace_back("server-side");
  if (subject.upgrade.flags.force_conflicts) how.emplace_back("--force-conflicts");
  if (subject.upgrade.flags.force_replace) how.emplace_back("--force");
  if (subject.is_local) how.emplace_back("predicted locally");
  return join(how, ", ");
}

std::string hold_note(const Held& held, Time now) {
  const std::string age = held.since < now
                              ? "Held for " + describe_duration(now - held.since) + ", since " + format_time(held.since)
                              : "Held from now";
  return age + (held.withheld.empty() ? "; no newer version has been seen."
                                      : ", withholding " + join(held.withheld, ", ") + ".");
}

std::string until_note(const Signature& signature) {
  return signature.until ? " until " + format_time(*signature.until) : "";
}

std::string acceptance_note(const Acceptance& acceptance) {
  const Signature& signature = acceptance.signature;
  return "Accepted by " + signature.by + " at " + format_time(signature.at) + until_note(signature) + ": " +
         signature.reason;
}

Strings finding_notes(const Finding& finding) {
  Strings notes;
  if (!finding.detail.empty()) notes.push_back(finding.detail);
  if (!finding.policy_reason.empty()) {
    notes.push_back("Policy (" + to_string(finding.action) + "): " + finding.policy_reason);
  }
  if (finding.acceptance) notes.push_back(acceptance_note(*finding.acceptance));
  return notes;
}

bool has_values(const Finding& finding) {
  return finding.patch && !finding.path.empty() && !(finding.patch->shipped.is_null() && finding.patch->live.is_null());
}

Strings value_lines(const Json& value) {
  if (value.is_null()) return {};
  Strings lines = split(value.is_structured() ? to_yaml(value) : plain_text(value), '\n');
  if (lines.size() > 1 && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<Table> fact_tables(const Json& facts) {
  if (is_list_of_records(facts)) return {records_table("", facts)};
  std::vector<Table> tables;
  Table singles{"", {"fact", "value"}};
  for (const auto& [name, value] : map_at(facts, {})) {
    if (is_list_of_records(value)) {
      tables.push_back(records_table(name, value));
    } else if (!value.empty()) {
      singles.rows.push_back({name, fact_cell(value)});
    }
  }
  if (!singles.rows.empty()) tables.push_back(std::move(singles));
  return tables;
}

Table history_table(const std::vector<VerdictChange>& history) {
  Table table{"", {"since", "verdict", "installed", "target", "why"}};
  for (const VerdictChange& change : std::views::reverse(history)) {
    table.rows.push_back(
        {format_time(change.at), to_string(change.verdict), change.installed, change.target, change.why});
  }
  return table;
}

Table skipped_table(const std::vector<Screened<Skipped>>& skipped) {
  Table table{"", {"check", "why not"}};
  for (const Skipped& one : skipped) table.rows.push_back({one.check, one.cause});
  return table;
}

Table settings_table(const Subject& subject) {
  Table table{"", {"setting", "value", "source"}};
  for (const auto& [name, setting] : subject.settings) table.rows.push_back({name, setting.value, setting.source});
  return table;
}

std::string count_changes(const Plan& plan) {
  if (!plan.changes) return "";
  Strings counts;
  for (const Change::Kind kind : {Change::Kind::kCreate, Change::Kind::kUpdate, Change::Kind::kDelete}) {
    if (const auto count = std::ranges::count(*plan.changes, kind, &Change::kind); count > 0)
      counts.push_back(std::to_string(count) + " to " + to_string(kind));
  }
  if (plan.has_all_changes()) return counts.empty() ? "No object changes" : join(counts, ", ");
  return counts.empty() ? "Not predicted: " + join(plan.not_predicted, "; ") : "At least " + join(counts, ", ");
}

std::string restart_note(const Plan& plan) {
  Strings names;
  for (const Change& change : plan.changes.value_or(std::vector<Change>())) {
    if (change.restarts) names.push_back(change.object.describe(plan.subject.namespace_name));
  }
  return names.empty() ? "" : join_some(names, 4) + " will restart.";
}

Table changes_table(const Plan& plan) {
  Table table{"", {"change", "object"}};
  for (const Change& change : plan.changes.value_or(std::vector<Change>())) {
    table.rows.push_back({to_string(change.kind) + (change.restarts ? ", restart" : ""),
                          change.object.describe(plan.subject.namespace_name)});
  }
  return table;
}

}  // namespace driftgate
