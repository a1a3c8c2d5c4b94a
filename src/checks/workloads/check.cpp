#include "checks/workloads/check.hpp"

#include "rules/commands.hpp"

namespace driftgate::checks::workloads {
namespace {

struct WorkloadFacts {
  Outside outside;
  Admission admission;
  std::vector<LostMutation> lost_mutations;
};

WorkloadFacts gather_workloads(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  WorkloadFacts facts{gather_outside(scenario, lookups, remarks)};
  Inventory inventory(scenario, facts.outside);
  remarks.attempt([&] { facts.admission = gather_admission(inventory, lookups, remarks); });
  remarks.attempt([&] { facts.lost_mutations = gather_unseen_webhooks(inventory, lookups, remarks); });
  find_unread_references(inventory, facts.admission, remarks);
  return facts;
}

void judge_workloads(const rules::Context& context, const WorkloadFacts& facts, rules::Outcome& outcome) {
  judge_refused_pods(context, facts.admission.refused, outcome.findings);
  Inventory inventory(context.scenario, facts.outside);
  judge_references(inventory, outcome);
  judge_api_routes(inventory, outcome);
  judge_webhook_scopes(inventory, outcome.findings);
  judge_lost_mutations(context.scenario, facts.lost_mutations, outcome.findings);
  judge_duplicate_env(context, outcome.findings);
}

}  // namespace

rules::Check workloads_check() { return rules::make_check(gather_workloads, judge_workloads); }

void add_chart_remedy(const Scenario& scenario, const Text& fix, Draft& finding) {
  finding.remedy.push_back(rules::way("Fix it", "have the chart " + fix));
  if (finding.action != Action::kHold) return;
  rules::offer_a_value(scenario, "", "", finding);
  finding.remedy.push_back(rules::way("Let it go", rules::accept_command(scenario, finding)));
}

}  // namespace driftgate::checks::workloads
