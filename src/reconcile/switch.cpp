#include "reconcile/switch.hpp"

#include "base/log.hpp"
#include "plan/recheck.hpp"

namespace driftgate::reconcile {

void set_switch(kube::ApiClient& api, const source::Switch* upgrader, const Plan& plan) {
  if (!plan.subject.upgrader) return;
  const SwitchState& now = *plan.subject.upgrader;
  const GateDecision& decision = plan.gate;
  if (decision.action() == GateAction::kPause) {
    upgrader->pause(api, decision.reason);
    log_progress("paused " + now.ref.describe(""));
  } else if (decision.action() == GateAction::kResume) {
    upgrader->resume(api, false);
    log_progress("resumed " + now.ref.describe(""));
  } else if (decision.situation == GateDecision::Case::kStaysPaused) {
    if (now.paused_reason != decision.reason) upgrader->pause(api, decision.reason);
  } else if (decision.is_clear && now.running.empty() && now.is_marked()) {
    // Where the chart wants the pause and nobody else owns the field, letting go of it would resume.
    const bool sole_owner = now.paused && now.owned_by_us && now.other_owner.empty();
    if (!sole_owner || now.paused_at) upgrader->resume(api, sole_owner);
  }
}

void pause_at_once(kube::ApiClient& api, const source::Switch* upgrader, plan::Vote vote, bool observes) {
  Remarks ignored;
  Plan& plan = *vote.plan;
  if (upgrader != nullptr) {
    plan.subject.upgrader = upgrader->state();
    plan.subject.upgrader->running = upgrader->running(api, ignored);
  }
  plan::decide_gate({vote}, observes);
  if (plan.verdict == Verdict::kHold || plan.gate.action() == GateAction::kPause) set_switch(api, upgrader, plan);
}

bool notice_lifted_pause(kube::ApiClient& api, const source::Switch* upgrader, std::vector<plan::Planned>& releases) {
  const Plan& first = releases.front().plan;
  const auto& known = first.subject.upgrader;
  if (!known || !known->paused || first.gate.is_clear) return false;
  const auto again = upgrader->read_again(api);
  auto now = again ? std::optional(again->state()) : std::nullopt;
  if (!now || now->paused || now->uid != known->uid) return false;
  Remarks ignored;
  now->running = upgrader->running(api, ignored);
  now->pause_may_conflict = known->pause_may_conflict;
  now->opt_in = known->opt_in;
  for (plan::Planned& planned : releases) planned.plan.subject.upgrader = now;
  return true;
}

void require_unchanged(kube::Cluster& cluster, const plan::Planned& planned) {
  if (const auto what = plan::changed_since(cluster, planned))
    throw Error(*what + " changed while the plan was made, so the upgrader stays paused", "The next run decides anew.");
}

void mirror_hold(kube::ApiClient& api, const source::Switch* upgrader, const Subject& subject,
                 const std::optional<Signature>& hold) {
  if (!subject.upgrader) return;
  const Json& marks = subject.upgrader->holds;
  const Json wanted = hold ? as_json(*hold) : Json();
  if (hold ? at(marks, {subject.name}) != wanted : marks.contains(subject.name))
    upgrader->mark_hold(api, subject.name, wanted);
}

}  // namespace driftgate::reconcile
