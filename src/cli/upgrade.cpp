#include "base/log.hpp"
#include "base/process.hpp"
#include "cli/commands.hpp"
#include "plan/run.hpp"
#include "upgrader/own_line.hpp"

namespace driftgate {

int run_upgrade(const Options& options) {
  const Deadline whole_run(options.scope.timeout);
  std::optional<Command> upgrade;
  const Errand errand{[&](const Visit& visit) {
    std::vector<Plan> plans = asked_plans(visit, plan_upgrader(visit));
    if (plans.front().verdict == Verdict::kPermit) upgrade = judged_upgrade(visit.releases.front());
    return plans;
  }};
  const Report report = plan_all(options.scope, whole_run, whole_run, errand).report;
  const bool written = show(report, options, whole_run);
  if (upgrade && written) become(*upgrade);
  log_progress("helm was not run");
  return report.verdict() == Verdict::kHold ? kExitHold : kExitError;
}

}  // namespace driftgate
