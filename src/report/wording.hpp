#pragma once

#include "model/plan.hpp"

// What the forms of the report say in the same words. Nothing here is escaped yet.
namespace driftgate {

struct Table {
  std::string title;
  Strings columns;
  std::vector<Strings> rows;
};

/// "HOLD".
std::string verdict_label(Verdict verdict);
/// "lab/trainer".
std::string release_name(const Subject& subject);
/// "lab/trainer 1.4.3 -> 1.4.4".
std::string release_and_versions(const Subject& subject);
/// "Helm 3.16, --reuse-values"; empty where it is not known.
std::string how_it_upgrades(const Subject& subject);
/// "1 to create, 4 to update", or else what was not predicted; empty where the plan has no list of changes.
std::string count_changes(const Plan& plan);

/// "Deployment web will restart."; empty where nothing does.
std::string restart_note(const Plan& plan);

Table changes_table(const Plan& plan);

/// "Held for 2 h, since ..., withholding 1.4.4, 1.4.5."
std::string hold_note(const Held& held, Time now);
/// " until ..."; empty where it does not end by itself.
std::string until_note(const Signature& signature);
/// "Accepted by ana at ... until ...: why".
std::string acceptance_note(const Acceptance& acceptance);
/// A finding's detail, and what the policy and an acceptance did to it.
Strings finding_notes(const Finding& finding);

bool has_values(const Finding& finding);
/// A value as YAML; none where it is absent.
Strings value_lines(const Json& value);

/// A rule's own facts: a table for each list, and one for all that stands alone.
std::vector<Table> fact_tables(const Json& facts);
Table history_table(const std::vector<VerdictChange>& history);
Table skipped_table(const std::vector<Screened<Skipped>>& skipped);
Table settings_table(const Subject& subject);

/// What happened, or would happen, to the upgrader and what comes next, in a few lines.
Strings gate_note(const Plan& plan, bool carried_out);

/// How to hand another's pause to driftgate.
std::string take_over_note(const Subject& subject);

/// Whether the upgrader has the guard, in a line that the command follows. Both are empty where they do not apply.
std::string guard_note(const Subject& subject);
Commands add_guard_command(const Subject& subject);
/// Those of the two that apply, as plain text.
Strings guard_lines(const Subject& subject);
/// Null without an upgrader.
Json guard_json(const Subject& subject);

/// As kubectl prints a table.
Strings aligned(const Table& table);
/// A table with a line for each release, the gravest first, and a count of the verdicts.
Strings summary_table(const Report& report);

}  // namespace driftgate
