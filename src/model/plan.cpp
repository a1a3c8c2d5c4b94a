#include "model/plan.hpp"

namespace driftgate::inline model {

std::string to_string(GateAction action) {
  if (action == GateAction::kNone) return "none";
  return action == GateAction::kPause ? "pause" : "resume";
}

GateAction GateDecision::action() const {
  if (situation == Case::kPause || situation == Case::kPauseAgain) return GateAction::kPause;
  return situation == Case::kResume ? GateAction::kResume : GateAction::kNone;
}

void Plan::settle_verdict() {
  std::ranges::stable_sort(findings, {}, &Finding::action);
  verdict = errors.empty() && std::ranges::none_of(findings, &Finding::blocks) ? Verdict::kPermit : Verdict::kUnknown;
  if (!findings.empty() && findings.front().action == Action::kHold) verdict = Verdict::kHold;
}

Verdict Report::verdict() const {
  return releases.empty() ? Verdict::kUnknown : std::ranges::max_element(releases, {}, &Plan::verdict)->verdict;
}

std::string to_string(Change::Kind kind) {
  return std::array{"create", "update", "delete"}.at(static_cast<size_t>(kind));
}

}  // namespace driftgate::inline model
