#include "judge/preflight.hpp"

#include "judge/commands.hpp"

namespace driftgate {

void judge_preflight(const Snapshot& snapshot, Findings& findings) {
  judge_rights(snapshot, findings);
  judge_references(snapshot, findings);
  judge_api_routes(snapshot, findings);
  judge_webhook_scopes(snapshot, findings);
  judge_duplicate_env(snapshot, findings);
}

void add_chart_remedy(const Snapshot& snapshot, const std::string& fix, Finding& finding) {
  finding.remedy.push_back(way("Fix it", "have the chart " + fix));
  if (finding.action != Action::kHold) return;
  offer_a_value(snapshot, "", "", finding);
  finding.remedy.push_back(way("Let it go", accept_command(snapshot, finding)));
}

}  // namespace driftgate
