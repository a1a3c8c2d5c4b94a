#include "checks/values/check.hpp"

namespace driftgate {
namespace {

void judge_values(const Context& context, const ValuesFacts& values, Outcome& outcome) {
  judge_stale_values(context, values, outcome);
  judge_overrides(context.scenario, values, outcome.findings);
}

}  // namespace

Check values_check() { return make_check(gather_values, judge_values, amend_by_new_defaults); }

}  // namespace driftgate
