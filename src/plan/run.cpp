#include "plan/run.hpp"

#include "base/log.hpp"
#include "plan/fleet.hpp"

namespace driftgate {

Run plan_all(const Scope& scope, Time now, const Deadline& planning, const Deadline& whole_run,
             const Follower* follower) {
  std::optional<Watchdog> setting_up(whole_run);
  Run run{{.generated_at = now, .carried_out = follower != nullptr}, load_policy(scope.policy_file)};
  if (run.given.mistake) log_error(run.given.mistake->sentence());
  try {
    Session session(scope, planning);
    Fleet fleet(session, scope, whole_run);
    setting_up.reset();
    const Watchdog watchdog(whole_run, [&] {
      if (follower != nullptr && run.given.policy.on_unknown == OnUnknown::kHold)
        fleet.for_unfinished(follower->last_resort);
    });
    const auto plan_one = [&](Cluster& cluster, const Settings& settings, int64_t turns) {
      Planned planned = plan_release(cluster, session.downloads(), settings, run.given);
      if (follower != nullptr) follower->act(cluster, settings, planned, turns);
      return std::move(planned.plan);
    };
    fleet.plan(plan_one, run.report);
  } catch (const Error& error) {
    Plan& failed = run.report.releases.emplace_back(
        Plan{.subject = {.namespace_name = scope.request.namespace_name, .name = scope.request.release},
             .errors = {Error(Redactor().scrub(error.cause()), error.cure())}});
    if (run.given.mistake) failed.errors.push_back(*run.given.mistake);
  }
  return run;
}

}  // namespace driftgate
