#include "reconcile/reconcile.hpp"

#include <atomic>

#include "base/log.hpp"
#include "plan/assemble.hpp"
#include "plan/run.hpp"
#include "plan/stored.hpp"
#include "reconcile/start.hpp"
#include "reconcile/switch.hpp"
#include "report/json.hpp"

namespace driftgate::reconcile {
namespace {

using Situation = GateDecision::Case;

/// What all the upgraders of one run share.
struct Reconciliation {
  const plan::Scope& scope;
  Deadline whole_run;
  Publisher publisher;
  std::atomic<bool> has_failed = false;
};

/// Deals with one upgrader and its releases.
class Reconciler {
 public:
  Reconciler(Reconciliation& run, const plan::Visit& visit)
      : run_(run), visit_(visit), api_(visit.cluster.api()), upgrader_(visit.releases.front().upgrader.get()) {}

  /// As a Visitor.
  std::vector<Plan> reconcile() {
    const Deadline share = api_.deadline();
    if (!start()) return {};
    releases_ = plan::plan_upgrader(visit_, run_.scope.observes);
    api_.set_deadline(run_.whole_run);
    move_switch();
    // A report that cannot be stored must leave time to pause the releases that come after.
    api_.set_deadline(Deadline(std::max(share.left(), run_.whole_run.left() / visit_.turns)));
    for (size_t i = 0; i < releases_.size(); ++i) store_report(i);
    return plan::asked_plans(visit_, std::move(releases_));
  }

 private:
  /// False where the last scheduled run did not finish. That is dealt with first, since this one may end the same way.
  bool start() {
    const StartOptions options{run_.scope.is_scheduled, visit_.was_put_off,
                               api_.now() + std::chrono::ceil<std::chrono::seconds>(run_.whole_run.left())};
    for (const source::Task& task : visit_.releases) {
      if (!task.is_asked) break;
      const Start& begun = starts_.emplace_back(start_run(api_, task.subject, options));
      if (begun.unfinished) make_up_for(plan_of_unfinished_run(api_, task.subject, *begun.unfinished, visit_.given));
    }
    return std::ranges::none_of(starts_, [](const Start& one) { return one.unfinished.has_value(); });
  }

  void make_up_for(plan::Planned planned) {
    Plan& plan = planned.plan;
    const Time now = planned.scenario.taken_at;
    log_warning(plan.subject.namespace_name + "/" + plan.subject.name + ": " + plan.errors.front().cause());
    const auto is_still_due = [&](State& state) {
      const auto& history = state.memory.history;
      return state.runs_of(plan.subject.upgrader).has_unfinished() &&
             (history.empty() || history.back().verdict != Verdict::kHold);
    };
    try {
      pause_at_once(api_, upgrader_, {&plan, planned.policy.on_unknown}, run_.scope.observes);
      if (planned.state.runs_of(plan.subject.upgrader).is_overdue(now)) {
        run_.publisher.publish(api_, planned, is_still_due);
      } else {
        // It may only be slow, which is nothing to wake anyone for.
        update_state(api_, plan.subject, is_still_due, [&] { return report::report_json({now, true, {plan}}); });
      }
    } catch (const Error& error) {
      log_error(error.sentence());
    }
  }

  void fail(plan::Planned& planned, const Error& error) {
    run_.has_failed = true;
    const redact::Screened<Error> shown(error, planned.redactor);
    const auto is_same = [&](const Error& earlier) { return earlier.sentence() == shown.sentence(); };
    if (std::ranges::none_of(planned.plan.errors, is_same)) planned.plan.errors.push_back(shown);
  }

  bool is_overtaken() {
    for (size_t i = 0; i < starts_.size(); ++i) {
      const Subject& subject = releases_[i].plan.subject;
      if (!subject.name.empty() &&
          starts_[i].is_overtaken(read_state(plan::read_state_config_map(api_, subject)), subject))
        return true;
    }
    return false;
  }

  void set_situation(Situation situation) {
    for (plan::Planned& planned : releases_) planned.plan.gate.situation = situation;
  }

  void move_switch() {
    const Plan& first = releases_.front().plan;
    Remarks best_effort;  // Nothing but knowing better may keep a pause from being set.
    best_effort.attempt([&] {
      if (notice_lifted_pause(api_, upgrader_, releases_)) plan::decide_gate(releases_, run_.scope.observes);
      const bool rewords =
          first.gate.situation == Situation::kStaysPaused && first.subject.upgrader->paused_reason != first.gate.reason;
      if ((first.gate.action() == GateAction::kPause || rewords) && is_overtaken())
        set_situation(Situation::kOvertaken);
    });
    const bool nothing_to_pause = first.verdict == Verdict::kHold && !first.subject.upgrader && !run_.scope.observes;
    if (first.gate.situation == Situation::kDeferred || nothing_to_pause) run_.has_failed = true;
    try {
      if (first.gate.action() == GateAction::kResume) confirm_resume();
      if (first.gate.situation != Situation::kOvertaken) set_switch(api_, upgrader_, first);
    } catch (const Error& error) {
      const GateAction action = first.gate.action();
      if (action != GateAction::kNone) set_situation(Situation::kFailed);
      for (plan::Planned& planned : releases_) {
        fail(planned, error);
        if (action != GateAction::kResume) continue;
        // The upgrader stays paused, so nobody may be told of a permit.
        planned.plan.verdict = Verdict::kUnknown;
        planned.plan.held = plan::hold_so_far(planned.plan, planned.state, planned.policy.on_unknown, api_.now());
      }
    }
  }

  /// A resume can start a missed run at once, so each plan must still be true.
  void confirm_resume() {
    if (is_overtaken()) return set_situation(Situation::kOvertaken);
    for (const plan::Planned& planned : releases_) require_unchanged(visit_.cluster, planned);
    if (is_overtaken()) set_situation(Situation::kOvertaken);  // That took time.
  }

  void store_report(size_t index) {
    plan::Planned& planned = releases_[index];
    const Subject& subject = planned.plan.subject;
    GateDecision& gate = planned.plan.gate;
    // What is stored of another release is left to its own runs, if it has any.
    if (index >= starts_.size() || subject.name.empty()) {
      const bool is_sole_cause = gate.other_release.empty() && !releases_.front().plan.gate.other_release.empty();
      if (is_sole_cause) run_.publisher.announce_move(api_, planned.plan);
      return;
    }
    // A mistyped --release is to leave nothing behind.
    if ((subject.revision == 0 && !subject.upgrader) || gate.situation == Situation::kOvertaken) return;
    const Time now = planned.scenario.taken_at;
    const auto claim = [&](State& state) {
      if (api_.connection().is_pods_own && !run_.scope.policy_file.empty())
        plan::store_pods_policy(state, planned.policy, now);
      return starts_[index].finish(state, subject, now);
    };
    try {
      if (!run_.publisher.publish(api_, planned, claim)) {
        if (gate.action() == GateAction::kNone) gate.situation = Situation::kOvertaken;
      } else if (!run_.scope.observes) {
        mirror_hold(api_, upgrader_, subject, planned.state.hold);
      }
    } catch (const Error& error) {
      fail(planned, error);
    }
  }

  Reconciliation& run_;
  const plan::Visit& visit_;
  kube::ApiClient& api_;
  const source::Switch* upgrader_;
  std::vector<Start> starts_;            ///< Of the releases that were asked about.
  std::vector<plan::Planned> releases_;  ///< In the order of the visit's.
};

}  // namespace

Reconciled reconcile(const plan::Scope& scope, const Audience& audience, const Deadline& whole_run) {
  Reconciliation shared{scope, whole_run, Publisher(audience)};
  // A plan that runs out of time is unknown, and there must be time left to pause for it.
  const Deadline planning(scope.timeout - std::min(scope.timeout / 5, std::chrono::milliseconds(10000)));
  const plan::RunHooks hooks{[&](const plan::Visit& visit) { return Reconciler(shared, visit).reconcile(); },
                             [&](kube::ApiClient& api, const source::Switch& upgrader) {
                               Plan plan = plan::failed_plan({}, {Error("the run did not end in time")});
                               pause_at_once(api, &upgrader, {&plan}, scope.observes);
                             }};
  plan::Run run = plan::plan_all(scope, planning, whole_run, hooks);
  run.report.carried_out = true;
  const Watchdog watchdog(whole_run);
  shared.publisher.push_metrics(run.report, whole_run);
  const auto& plans = run.report.releases;
  const bool has_trouble = run.given.mistake || shared.publisher.is_misconfigured() || shared.has_failed ||
                           std::ranges::count(plans, Verdict::kUnknown, &Plan::verdict) > 0;
  const bool is_whole = plans.empty() || !has_trouble;  // No release falls in some shards.
  return {std::move(run.report), is_whole};
}

}  // namespace driftgate::reconcile
