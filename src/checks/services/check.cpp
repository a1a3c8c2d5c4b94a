#include "checks/services/check.hpp"

namespace driftgate::checks::services {
namespace {

Drafts gather_services(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  const world::Worlds& worlds = lookups.worlds(scenario);
  Drafts findings;
  Outages outages;
  remarks.attempt([&] { outages = find_outages(worlds, remarks); });
  remarks.attempt([&] { judge_routes(worlds, outages, findings); });
  remarks.attempt([&] { judge_outages(worlds, outages, findings, remarks); });
  remarks.attempt([&] { judge_addresses(worlds, findings); });
  return findings;
}

void judge_services(const rules::Context& /*context*/, const Drafts& findings, rules::Outcome& outcome) {
  append(outcome.findings, findings);
}

}  // namespace

rules::Check services_check() { return rules::make_check(gather_services, judge_services); }

}  // namespace driftgate::checks::services
