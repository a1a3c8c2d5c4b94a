#include "checks/workloads/check.hpp"

#include "rules/commands.hpp"

namespace driftgate {
namespace {

struct WorkloadFacts {
  Outside outside;
  Admission admission;
  std::vector<LostMutation> lost_mutations;
};

WorkloadFacts gather_workloads(const Scenario& scenario, Lookups& lookups, Remarks& remarks) {
  WorkloadFacts facts{gather_outside(scenario, lookups, remarks)};
  Inventory inventory(scenario, facts.outside);
  remarks.attempt([&] { facts.admission = gather_admission(inventory, lookups, remarks); });
  remarks.attempt([&] { facts.lost_mutations = gather_unseen_webhooks(inventory, lookups, remarks); });
  find_unread_references(inventory, facts.admission, remarks);
  return facts;
}

void judge_workloads(const Context& context, const WorkloadFacts& facts, Outcome& outcome) {
  judge_refused_pods(context, facts.admission.refused, outcome.findings);
  Inventory inventory(context.scenario, facts.outside);
  judge_references(inventory, outcome);
  judge_api_routes(inventory, outcome);
  judge_webhook_scopes(inventory, outcome.findings);
  judge_lost_mutations(context.scenario, facts.lost_mutations, outcome.findings);
  judge_duplicate_env(context, outcome.findings);
}

}  // namespace

Check workloads_check() { return make_check(gather_workloads, judge_workloads); }

void add_chart_remedy(const Scenario& scenario, const Text& fix, Draft& finding) {
  finding.remedy.push_back(way("Fix it", "have the chart " + fix));
  if (finding.action != Action::kHold) return;
  offer_a_value(scenario, "", "", finding);
  finding.remedy.push_back(way("Let it go", accept_command(scenario, finding)));
}

}  // namespace driftgate
