#include "judge/judge.hpp"

#include <algorithm>
#include <iterator>

#include "judge/chart_rules.hpp"
#include "judge/commands.hpp"
#include "judge/lost_patches.hpp"
#include "judge/preflight.hpp"
#include "judge/remember.hpp"
#include "judge/switch.hpp"

namespace driftgate {
namespace {

constexpr std::chrono::days kLongestWarningOfLoss{7};

void apply_policy(const Policy& policy, Finding& finding) {
  const auto rule = std::ranges::find_if(policy.rules, [&](const PolicyRule& tried) { return tried.matches(finding); });
  if (rule == policy.rules.end() || rule->action == finding.action) return;
  finding.action = rule->action;
  finding.policy_reason = rule->reason.empty() ? "a rule of the policy says so" : rule->reason;
}

void apply_acceptances(const Snapshot& snapshot, Finding& finding) {
  if (finding.action != Action::kHold) return;
  for (const Acceptance& acceptance : snapshot.state.acceptances) {
    if (acceptance.finding != finding.id || !acceptance.is_in_force(snapshot.subject.revision, snapshot.taken_at))
      continue;
    finding.action = Action::kWarn;
    finding.acceptance = acceptance;
    finding.remedy.clear();
    return;
  }
  // A policy can make any finding hold, and every hold has a way out.
  if (!finding.policy_reason.empty() &&
      std::ranges::count(finding.remedy, accept_command(snapshot, finding), &Remedy::commands) == 0) {
    std::erase_if(finding.remedy, [](const Remedy& remedy) { return remedy.prose == kNothingToDo; });
    finding.remedy.push_back(way("Let it go", accept_command(snapshot, finding)));
  }
}

Findings run_rules(const Snapshot& snapshot, const Policy& policy, bool with_connections) {
  std::optional<Networks> networks;
  if (with_connections) networks = Networks{network_of(snapshot, live_version), network_of(snapshot, after_version)};
  Findings findings;
  judge_failures(snapshot, findings);
  const PolicyPatches patches = policy_patches(snapshot, networks);
  judge_patches(snapshot, patches, findings);
  if (networks) {
    judge_required_flows(snapshot, *networks, policy, findings);
    judge_isolation(snapshot, *networks, findings);
    judge_flows(snapshot, *networks, patches, findings);
  }
  judge_preflight(snapshot, findings);
  judge_chart(snapshot, networks, policy, findings);
  return findings;
}

Strings notes_on(const Snapshot& snapshot) {
  Strings notes = snapshot.notes;
  const std::string last = "Revision " + std::to_string(snapshot.last_revision);
  const std::string deployed = "revision " + std::to_string(snapshot.subject.revision);
  if (snapshot.status == ReleaseStatus::kFailed) {
    notes.push_back(last + " failed, so the next upgrade starts from " + deployed + ".");
  }
  if (snapshot.status == ReleaseStatus::kStuck) {
    notes.push_back(last +
                    " is pending with no Job running. Helm refuses to upgrade until it is rolled back, so this " +
                    "plan covers a rollback to " + deployed + " and then the upgrade.");
  }
  const auto& settings = snapshot.subject.upgrade.settings;
  if (snapshot.subject.upgrader && settings.contains("to") && settings.at("to").source.starts_with("flag")) {
    notes.emplace_back("--to chose the version; this plan says nothing about another that the upgrader may pick.");
  }
  return notes;
}

/// Adds the `patch-lost` findings, and decides which patches the next run is to know of.
void follow_patches(const Snapshot& snapshot, const Policy& policy, Plan& plan) {
  std::vector<KnownPatch> known;
  for (KnownPatch& lost : lost_patches(snapshot)) {
    Finding finding = lost_patch_finding(snapshot, lost);
    apply_policy(policy, finding);
    if (finding.action != Action::kHold && lost.lost_at < snapshot.taken_at - kLongestWarningOfLoss) continue;
    plan.findings.push_back(std::move(finding));
    known.push_back(std::move(lost));
  }
  if (!snapshot.errors.empty()) return;
  std::ranges::move(present_patches(snapshot, plan.findings), std::back_inserter(known));
  const size_t all = known.size();
  plan.patches = patches_that_fit(std::move(known));
  if (plan.patches->size() < all) {
    plan.skipped.push_back({"the later loss of " + count_of(all - plan.patches->size(), "patch", "patches"),
                            "there are more than the state has room for"});
  }
}

}  // namespace

Finding held_by_hand(const Subject& subject, const Signature& hold, Time now) {
  Finding finding = make_finding(Rule::kHeldByHand, std::nullopt, "", subject.name + format_time(hold.at));
  finding.summary = "Held by hand: " + hold.reason;
  finding.detail = "By " + hold.by + ", " + describe_duration(now - hold.at) + " ago.";
  finding.remedy = {way("Lift it", Commands{{Strings{"driftgate", "resume"} + subject.release_flags}})};
  return finding;
}

Plan judge(const Snapshot& snapshot, const Policy& policy) {
  Plan plan{
      .subject = snapshot.subject, .notes = notes_on(snapshot), .skipped = snapshot.skipped, .errors = snapshot.errors};
  try {
    plan.findings = run_rules(snapshot, policy, snapshot.surroundings.has_value());
  } catch (const Error& error) {
    // The text of the policies can still show a reason to hold.
    plan.errors.push_back(error.within("cannot compare connections"));
    plan.findings = run_rules(snapshot, policy, false);
  }
  for (Finding& finding : plan.findings) {
    apply_policy(policy, finding);
    apply_acceptances(snapshot, finding);
  }
  follow_patches(snapshot, policy, plan);
  // Only `driftgate resume` lifts this one: no policy and no acceptance.
  if (snapshot.state.hold)
    plan.findings.insert(plan.findings.begin(),
                         held_by_hand(snapshot.subject, *snapshot.state.hold, snapshot.taken_at));
  std::ranges::stable_sort(plan.findings, {}, &Finding::action);

  plan.verdict = plan.errors.empty() ? Verdict::kPermit : Verdict::kUnknown;
  if (!plan.findings.empty() && plan.findings.front().action == Action::kHold) plan.verdict = Verdict::kHold;
  plan.gate = decide_gate(plan, policy.on_unknown);
  plan.held = hold_so_far(plan, snapshot.state, policy.on_unknown, snapshot.taken_at);
  plan.history = snapshot.state.memory.history;
  return plan;
}

}  // namespace driftgate
