#include "plan/gate.hpp"
#include "plan/release.hpp"

namespace driftgate {
namespace {

constexpr size_t kLongestHistory = 20;
constexpr size_t kLongestWhy = 400;

std::optional<Occasion> note_verdict(Memory& memory, const Plan& plan, const Policy& policy, Time now) {
  if (is_mid_upgrade(plan)) return std::nullopt;
  std::optional<Verdict> previous;
  if (!memory.history.empty()) previous = memory.history.back().verdict;
  if (previous != plan.verdict) {
    memory.history.push_back(
        {now, plan.verdict, plan.subject.installed, plan.subject.target, shorten(why_held(plan), kLongestWhy)});
    if (memory.history.size() > kLongestHistory) memory.history.erase(memory.history.begin());
    if (!previous && plan.verdict == Verdict::kPermit) return std::nullopt;
    memory.announced_at = now;
    return Occasion{Occasion::Kind::kVerdictChanged, previous};
  }
  if (plan.verdict == Verdict::kPermit || !policy.remind_after) return std::nullopt;
  if (memory.announced_at && now - *memory.announced_at < *policy.remind_after) return std::nullopt;
  memory.announced_at = now;
  return Occasion{Occasion::Kind::kReminder, previous};
}

}  // namespace

std::vector<Occasion> remember(State& state, const Planned& planned, Time now) {
  const Plan& plan = planned.plan;
  std::vector<Occasion> occasions;
  for (const StateEdit& edit : planned.edits) append(occasions, edit(state));
  if (const auto occasion = note_verdict(state.memory, plan, planned.policy, now)) occasions.push_back(*occasion);
  state.memory.held = plan.held;
  // Only once the checks have seen the whole release: an acceptance also tells them that harm was let go on purpose.
  if (!planned.is_whole) return occasions;
  std::erase_if(state.acceptances, [&](const Acceptance& acceptance) {
    return acceptance.revision <= plan.subject.revision && !acceptance.is_in_force(plan.subject.revision, now);
  });
  return occasions;
}

}  // namespace driftgate
