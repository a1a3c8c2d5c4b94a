#include "checks/workloads/check.hpp"

#include "inspect/commands.hpp"

namespace driftgate {
namespace {

void judge_workloads(const Context& context, const Outside& outside, Outcome& outcome) {
  Inventory inventory(context.scenario, outside);
  judge_references(inventory, outcome);
  judge_api_routes(inventory, outcome);
  judge_webhook_scopes(inventory, outcome.findings);
  judge_duplicate_env(context, outcome.findings);
}

}  // namespace

Check workloads_check() {
  return make_check({kDanglingReference, kProxyCapturesApi, kWebhookScopeChanges, kDuplicateEnv}, gather_outside,
                    judge_workloads);
}

void add_chart_remedy(const Scenario& scenario, const std::string& fix, Finding& finding) {
  finding.remedy.push_back(way("Fix it", "have the chart " + fix));
  if (finding.action != Action::kHold) return;
  offer_a_value(scenario, "", "", finding);
  finding.remedy.push_back(way("Let it go", accept_command(scenario, finding)));
}

}  // namespace driftgate
