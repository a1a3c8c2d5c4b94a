#include "reconcile/start.hpp"

#include "base/log.hpp"
#include "plan/assemble.hpp"
#include "plan/gate.hpp"
#include "reconcile/store.hpp"

namespace driftgate::reconcile {

bool Start::finish(State& state, const Subject& subject, Time now) const {
  if (is_overtaken(state, subject)) return false;
  state.edit_runs_of(subject.upgrader).stored = number;
  forget_old_runs(state.runs, now);
  return true;
}

Start start_run(kube::ApiClient& api, const Subject& subject, const StartOptions& options) {
  Start start{Runs{}.next_number(api.now())};
  if (subject.name.empty()) return start;
  try {
    update_state(api, subject, [&](State& state) {
      Runs& runs = state.edit_runs_of(subject.upgrader);
      start = {runs.next_number(api.now())};
      // With no switch there is no pause to make up for, and a mistyped --release is to leave nothing behind.
      if (!subject.upgrader) return false;
      // A person's run may well overlap the CronJob's.
      if (!options.is_retry && (options.is_scheduled ? runs.has_unfinished() : runs.is_overdue(api.now()))) {
        start.unfinished = state;
        return false;
      }
      if (!runs.has_unfinished()) runs.due_at = options.due_at;
      runs.begun = start.number;
      if (options.is_scheduled) runs.scheduled = start.number;
      return true;
    });
  } catch (const Error& error) {
    log_debug("cannot record the start of this run: " + error.cause());
  }
  return start;
}

plan::Planned plan_of_unfinished_run(const kube::ApiClient& api, const Subject& subject, State state,
                                     const plan::GivenPolicy& given) {
  const Error error("the last scheduled run did not finish",
                    "It may have been killed for want of memory or time; see the Jobs of driftgate's CronJob.");
  plan::Planned planned{.plan = plan::failed_plan(subject, {error}),
                        .scenario = {.taken_at = api.now()},
                        .state = std::move(state),
                        .policy = given.policy};
  planned.plan.history = planned.state.memory.history;
  // In a pod, the stored policy can only add to what holds.
  Remarks().attempt([&] {
    const auto stored = given.gives_way_to(planned.state, api.now());
    if (stored && !api.connection().is_pods_own) planned.policy = *stored;
  });
  planned.plan.held = plan::hold_so_far(planned.plan, planned.state, planned.policy.on_unknown, api.now());
  return planned;
}

}  // namespace driftgate::reconcile
