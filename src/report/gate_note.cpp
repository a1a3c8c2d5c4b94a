#include "report/wording.hpp"

namespace driftgate::report {
namespace {

using Case = GateDecision::Case;

std::string until_when(const Plan& plan) {
  if (!plan.gate.other_release.empty())
    return "It also upgrades " + plan.gate.other_release + ", and resumes when that has a permit too;";
  if (plan.verdict == Verdict::kUnknown) return "It resumes when a run can check everything and permits;";
  const bool by_hand = std::ranges::any_of(plan.findings, &Rule::is_by_hand, &Finding::rule);
  if (by_hand) return "It resumes after `driftgate resume`, once nothing else holds;";
  const auto is_about_connections = [](const Finding& finding) {
    return finding.action != Action::kHold || (!finding.connections.empty() && !finding.rule.fails_upgrade &&
                                               std::ranges::all_of(finding.connections, [](const auto& change) {
                                                 return change.kind == ConnectionChange::Kind::kCut;
                                               }));
  };
  if (std::ranges::all_of(plan.findings, is_about_connections))
    return "It resumes when a chart version allows this connection;";
  return "It resumes by itself when the upgrade no longer does this harm;";
}

std::string whose_pause(const SwitchState& upgrader) {
  if (upgrader.chart_pauses) return "the chart";
  return upgrader.other_owner.empty() ? "someone else" : upgrader.other_owner;
}

Strings others_pause_note(const Plan& plan, const SwitchState& upgrader) {
  Strings lines = {"paused by " + whose_pause(upgrader) + "; driftgate never lifts another's pause."};
  if (!plan.gate.is_clear && !plan.gate.observes)
    lines.emplace_back(
        "If they lift it, the next run pauses it while this holds; `driftgate hold` does so beyond that.");
  if (!upgrader.chart_pauses) lines.push_back(take_over_note(plan.subject));
  return lines;
}

}  // namespace

std::string take_over_note(const Subject& subject) {
  return "To let driftgate lift it once nothing holds: " +
         typed(Strings{"driftgate", "resume", "--take-over"} + subject.words.release_flags);
}

Strings gate_note(const Plan& plan, bool carried_out) {
  if (plan.stored_at) return plan.gate.note;
  const auto& upgrader = plan.subject.upgrader;
  const std::string would_be = carried_out ? "" : "would be ";
  const std::string keep_paused = "to keep it paused beyond that, run `driftgate hold`.";
  switch (plan.gate.situation) {
    case Case::kUnmarked:
      return {"not gated, since it has no label or annotation.", "To opt it in: " + typed(upgrader->opt_in)};
    case Case::kRuns:
      return {"runs as scheduled."};
    case Case::kPause:
      return {would_be + "paused. " + until_when(plan), keep_paused};
    case Case::kPauseAgain:
      return {
          would_be + "paused again, as someone undid the pause. To let the upgrade go ahead, use `driftgate accept`.",
          until_when(plan) + " " + keep_paused};
    case Case::kStaysPaused:
      return {"stays paused. " + until_when(plan), keep_paused};
    case Case::kResume:
      return {would_be + "resumed."};
    case Case::kOthersPause:
      return others_pause_note(plan, *upgrader);
    case Case::kObserved:
      return {"would have paused" + (plan.gate.other_release.empty() ? "" : " for " + plan.gate.other_release) +
              ", but driftgate only observes. The upgrade can still run."};
    case Case::kOvertaken:
      return {"left as it is: a run that began later has decided already, and its report stands."};
    case Case::kLeftOnUnknown:
      return {std::string("left ") + (upgrader->paused ? "paused" : "running") +
              ", as the policy says onUnknown: leave."};
    case Case::kDeferred:
      return {"left as it is while " + upgrader->running + " runs; the next run " +
              (upgrader->paused ? "can resume it." : "can pause it, and `driftgate hold` keeps it paused.")};
    case Case::kFailed:
      return {upgrader->paused ? "NOT resumed; see the error."
                               : "NOT paused; see the error. The upgrade can still run."};
    case Case::kNoUpgrader:
      break;
  }
  return {"no upgrader is known, so nothing is paused or resumed."};
}

}  // namespace driftgate::report
