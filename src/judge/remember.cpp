#include "judge/remember.hpp"

#include <algorithm>

#include "judge/switch.hpp"
#include "model/version.hpp"

namespace driftgate {
namespace {

constexpr size_t kLongestHistory = 20;
constexpr size_t kLongestWhy = 400;
constexpr size_t kMostWithheld = 30;
constexpr size_t kMostPatchBytes = size_t{200} << 10U;

/// Every upgrade makes the verdict unknown for a moment, which is nothing to wake anyone for.
bool is_mid_upgrade(const Plan& plan) {
  const auto& upgrader = plan.subject.upgrader;
  return plan.verdict == Verdict::kUnknown && upgrader && !upgrader->running_job.empty();
}

Strings versions_withheld(Strings versions, const Subject& subject) {
  if (!is_listed(subject.target, versions)) versions.push_back(subject.target);
  const auto installed = parse_version(subject.installed);
  std::erase_if(versions, [&](const std::string& version) { return parse_version(version) <= installed; });
  std::ranges::sort(versions, {}, [](const std::string& version) { return parse_version(version); });
  if (versions.size() > kMostWithheld) versions.erase(versions.begin(), versions.end() - kMostWithheld);
  return versions;
}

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

Strings newly_lost(const Memory& memory, const Plan& plan) {
  Strings ids;
  for (const Finding& finding : plan.findings) {
    const auto was_told = [&](const KnownPatch& patch) { return patch.id == finding.id && patch.lost_at; };
    if (finding.rule != Rule::kPatchLost || finding.action == Action::kInfo) continue;
    if (std::ranges::none_of(memory.patches, was_told)) ids.push_back(finding.id);
  }
  return ids;
}

}  // namespace

std::optional<Held> hold_so_far(const Plan& plan, const State& state, OnUnknown on_unknown, Time now) {
  if (plan.verdict == Verdict::kPermit) return std::nullopt;
  std::optional<Held> held = state.memory.held;
  const auto& upgrader = plan.subject.upgrader;
  const bool paused = upgrader && upgrader->paused_by() == PausedBy::kDriftgate;
  const bool would_pause = upgrader && on_unknown == OnUnknown::kHold && !is_mid_upgrade(plan);
  if (!held && plan.verdict == Verdict::kUnknown && !paused && !would_pause) return std::nullopt;
  if (!held) held = Held{now};
  if (paused && upgrader->paused_at) held->since = std::min(held->since, *upgrader->paused_at);
  if (state.hold) held->since = std::min(held->since, state.hold->at);
  held->withheld = versions_withheld(held->withheld, plan.subject);
  return held;
}

std::vector<KnownPatch> patches_that_fit(std::vector<KnownPatch> patches) {
  size_t used = 0;
  std::vector<KnownPatch> kept;
  for (KnownPatch& patch : patches) {
    if (used > kMostPatchBytes / 2 && !patch.to.is_null()) {
      patch.whole = false;
      patch.from = patch.to = nullptr;
    }
    used += to_text(as_json(patch)).size();
    if (used > kMostPatchBytes) break;
    kept.push_back(std::move(patch));
  }
  return kept;
}

std::vector<Occasion> remember(State& state, const Plan& plan, const Policy& policy, Time now) {
  Memory& memory = state.memory;
  std::vector<Occasion> occasions;
  if (Strings lost = newly_lost(memory, plan); !lost.empty()) {
    occasions.push_back({.kind = Occasion::Kind::kPatchLost, .findings = std::move(lost)});
  }
  if (const auto occasion = note_verdict(memory, plan, policy, now)) occasions.push_back(*occasion);
  memory.held = plan.held;
  if (!plan.patches) return occasions;

  // Only now that the patches are up to date: an acceptance also tells that a patch was let go on purpose.
  memory.patches = *plan.patches;
  std::erase_if(state.acceptances, [&](const Acceptance& acceptance) {
    return acceptance.revision <= plan.subject.revision && !acceptance.is_in_force(plan.subject.revision, now);
  });
  return occasions;
}

}  // namespace driftgate
