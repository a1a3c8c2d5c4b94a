#pragma once

#include "judge/rules.hpp"

namespace driftgate {

/// The pre-flight checks: what works now and would not after the upgrade. It runs all of the rules below.
void judge_preflight(const Snapshot& snapshot, Findings& findings);

/// upgrader-forbidden and own-access-lost.
void judge_rights(const Snapshot& snapshot, Findings& findings);
/// dangling-reference.
void judge_references(const Snapshot& snapshot, Findings& findings);
/// duplicate-env.
void judge_duplicate_env(const Snapshot& snapshot, Findings& findings);
/// proxy-captures-api.
void judge_api_routes(const Snapshot& snapshot, Findings& findings);
/// webhook-scope-changes.
void judge_webhook_scopes(const Snapshot& snapshot, Findings& findings);

/// Ends the remedy of a fault in what the chart renders: `fix`, by a chart version or a value, and for a hold the
/// way to accept it.
void add_chart_remedy(const Snapshot& snapshot, const std::string& fix, Finding& finding);

}  // namespace driftgate
