#include "reconcile/reconcile.hpp"

#include <atomic>

#include "plan/run.hpp"
#include "reconcile/switch.hpp"

namespace driftgate {
namespace {

class Reconciler {
 public:
  Reconciler(const Scope& scope, const Audience& audience, const Deadline& whole_run)
      : scope_(scope), whole_run_(whole_run), publisher_(audience) {}

  Reconciled run() {
    // A plan that runs out of time is unknown, and there must be time left to pause for it.
    const Deadline planning(scope_.timeout - std::min(scope_.timeout / 5, std::chrono::milliseconds(10000)));
    const Follower follower{std::bind_front(&Reconciler::act, this), [](ApiClient& api, const Upgrader& upgrader) {
                              Plan plan{.errors = {Error("the run did not end in time")}};
                              pause_at_once(api, upgrader, plan);
                            }};
    Run run = plan_all(scope_, now_, planning, whole_run_, &follower);
    const Watchdog watchdog(whole_run_);
    publisher_.push_metrics(run.report, whole_run_);
    const auto& plans = run.report.releases;
    const bool has_trouble = run.given.mistake || publisher_.is_misconfigured() || has_failed_ ||
                             std::ranges::count(plans, Verdict::kUnknown, &Plan::verdict) > 0;
    const bool is_whole = plans.empty() || !has_trouble;  // No release falls in some shards.
    return {std::move(run.report), is_whole};
  }

 private:
  void act(Cluster& cluster, const Settings& settings, Planned& planned, int64_t turns) {
    const Deadline share = cluster.api().deadline();
    cluster.api().set_deadline(whole_run_);
    move_switch(cluster, settings, planned);
    // A report that cannot be stored must leave time to pause the releases that come after.
    cluster.api().set_deadline(Deadline(std::max(share.left(), whole_run_.left() / turns)));
    store_report(cluster.api(), planned);
  }

  void fail(Planned& planned, const Error& error) {
    has_failed_ = true;
    const auto is_same = [&](const Error& earlier) {
      return earlier.cure() == error.cure() && earlier.cause() == error.cause();
    };
    if (std::ranges::none_of(planned.plan.errors, is_same))
      planned.plan.errors.emplace_back(planned.redactor.scrub(error.cause()), error.cure());
  }

  void move_switch(Cluster& cluster, const Settings& settings, Planned& planned) {
    Plan& plan = planned.plan;
    const bool nothing_to_pause = plan.verdict == Verdict::kHold && !plan.subject.upgrader;
    if (plan.gate.situation == GateDecision::Case::kDeferred || nothing_to_pause) has_failed_ = true;
    try {
      // A resume can start a missed run at once, so the plan must still be true.
      if (plan.gate.action() == GateAction::kResume) require_unchanged(cluster, settings, planned);
      set_switch(cluster.api(), *settings.upgrader, plan);
    } catch (const Error& error) {
      fail(planned, error);
      if (plan.gate.action() != GateAction::kNone) plan.gate.situation = GateDecision::Case::kFailed;
    }
  }

  void store_report(ApiClient& api, Planned& planned) {
    const Subject& subject = planned.plan.subject;
    // A mistyped --release is to leave nothing behind.
    if (subject.name.empty() || (subject.revision == 0 && !subject.upgrader)) return;
    try {
      publisher_.publish(api, planned, now_, api.connection().is_pods_own && !scope_.policy_file.empty());
    } catch (const Error& error) {
      fail(planned, error);
    }
  }

  const Scope& scope_;
  Deadline whole_run_;
  Publisher publisher_;
  Time now_ = current_time();
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

Reconciled reconcile(const Scope& scope, const Audience& audience, const Deadline& whole_run) {
  return Reconciler(scope, audience, whole_run).run();
}

}  // namespace driftgate
