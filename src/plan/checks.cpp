#include "plan/checks.hpp"

#include "checks/failures/check.hpp"
#include "checks/losses/check.hpp"
#include "checks/network/check.hpp"
#include "checks/patches/check.hpp"
#include "checks/rights/check.hpp"
#include "checks/values/check.hpp"
#include "checks/versions/check.hpp"
#include "checks/workloads/check.hpp"
#include "rules/blind_spots.hpp"

namespace driftgate {

std::vector<Check> all_checks() {
  return {failures_check(),  patches_check(), network_check(), rights_check(),
          workloads_check(), values_check(),  losses_check(),  versions_check()};
}

Rules all_rules() {
  Rules rules = {kHeldByHand, kBlindSpot};
  for (const Check& check : all_checks()) append(rules, check.rules);
  return rules;
}

}  // namespace driftgate
