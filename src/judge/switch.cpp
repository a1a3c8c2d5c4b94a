#include "judge/switch.hpp"

namespace driftgate {
namespace {

using Case = GateDecision::Case;

Case gate_case(const Upgrader& upgrader, Verdict verdict, OnUnknown on_unknown) {
  if (upgrader.paused_by() == PausedBy::kOther) return Case::kOthersPause;
  if (verdict == Verdict::kUnknown && on_unknown == OnUnknown::kLeave) return Case::kLeftOnUnknown;
  const bool must_pause = verdict != Verdict::kPermit;
  if (must_pause == upgrader.suspended) return must_pause ? Case::kStaysPaused : Case::kRuns;
  // A change of owner in mid-upgrade would make a server-side apply fail half way.
  if (!upgrader.running_job.empty()) return Case::kDeferred;
  if (!must_pause) return Case::kResume;
  return upgrader.is_marked() ? Case::kPauseAgain : Case::kPause;
}

}  // namespace

std::string why_held(const Plan& plan) {
  Strings reasons;
  for (const Finding& finding : plan.findings) {
    if (finding.action == Action::kHold) reasons.push_back(finding.summary + " [" + finding.id + "]");
  }
  if (!reasons.empty()) return join_some(reasons, 3);
  return plan.errors.empty() ? "" : "The upgrade could not be checked: " + plan.errors.front().cause();
}

GateDecision decide_gate(const Plan& plan, OnUnknown on_unknown) {
  if (!plan.subject.upgrader) return {};
  return {gate_case(*plan.subject.upgrader, plan.verdict, on_unknown), pause_reason(plan.subject, why_held(plan))};
}

std::string pause_reason(const Subject& subject, const std::string& why) {
  const ObjectRef& ref = subject.upgrader->ref;
  return shorten(printable(why), 1000) + ". See: driftgate --plan -n " + ref.namespace_name + " --cronjob " + ref.name +
         ". If driftgate no longer runs here, resume with: kubectl patch cronjob " + ref.name + " -n " +
         ref.namespace_name + R"( -p '{"spec":{"suspend":null}}')";
}

}  // namespace driftgate
