#include "plan/run.hpp"

#include "base/log.hpp"
#include "plan/assemble.hpp"

namespace driftgate::plan {

Run plan_all(const Scope& scope, const Deadline& planning, const Deadline& whole_run, const RunHooks& hooks) {
  std::optional<Watchdog> setting_up(whole_run);
  Run run{{.generated_at = current_time()}, load_policy(scope.policy_file)};
  if (run.given.mistake) log_error(run.given.mistake->sentence());
  try {
    Session session(scope, planning);
    run.report.generated_at = session.api().now();
    Fleet fleet(session, scope, run.given, whole_run);
    setting_up.reset();
    const Watchdog watchdog(whole_run, [&] {
      if (hooks.last_resort && run.given.policy.on_unknown == OnUnknown::kHold) fleet.for_unfinished(hooks.last_resort);
    });
    fleet.visit_all(hooks.visit, run.report);
  } catch (const Error& error) {
    std::vector<Error> errors = {error};
    if (run.given.mistake) errors.push_back(*run.given.mistake);
    run.report.releases.push_back(failed_plan({scope.request.namespace_name, scope.request.release}, errors));
  }
  return run;
}

}  // namespace driftgate::plan
