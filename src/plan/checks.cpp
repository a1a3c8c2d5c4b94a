#include "plan/checks.hpp"

#include "checks/failures/check.hpp"
#include "checks/losses/check.hpp"
#include "checks/network/check.hpp"
#include "checks/patches/check.hpp"
#include "checks/rights/check.hpp"
#include "checks/values/check.hpp"
#include "checks/versions/check.hpp"
#include "checks/workloads/check.hpp"

namespace driftgate {

std::vector<Check> all_checks() {
  return {failures_check(),  patches_check(), network_check(), rights_check(),
          workloads_check(), values_check(),  losses_check(),  versions_check()};
}

Rules all_rules() { return declared_rules(); }

}  // namespace driftgate
