#include "cli/session.hpp"
#include "cli/terminal.hpp"
#include "gate/events.hpp"
#include "gate/store.hpp"
#include "gate/switch.hpp"
#include "helm/release.hpp"
#include "judge/judge.hpp"
#include "judge/switch.hpp"
#include "observe/observe.hpp"
#include "report/json.hpp"
#include "report/wording.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostAcceptances = 200;
constexpr size_t kLongestStoredReason = 1000;

Signature sign(Session& session, const Options& options) {
  return {session.api().whoami(), current_time(), shorten(trim(options.reason), kLongestStoredReason)};
}

void say(const std::string& line) { print(printable(line) + "\n"); }

Event signed_event(const std::string& reason, const std::string& what, const Signature& signature) {
  return {reason, what + " by " + signature.by + (signature.reason.empty() ? "" : ": " + signature.reason)};
}

/// The finding as the last stored report has it, or else as a plan made now has it.
Json find_finding(Session& session, const Options& options, const Subject& subject) {
  const auto search = [&](const Json& report) {
    for (const Json& release : list_at(report, {"releases"})) {
      if (integer_at(release, {"revision"}) != subject.revision) continue;
      for (const Json& finding : list_at(release, {"findings"})) {
        if (text_at(finding, {"id"}) == options.finding) return finding;
      }
    }
    return Json();
  };
  const Json config_map = read_state_config_map(session.api(), subject);
  Json finding = search(parse_json_or_null(text_at(config_map, {"data", kReportKey})));
  if (!finding.is_null()) return finding;

  const Plan plan = session.plan(session.only_release(), load_policy(options));
  finding = search(report_json({.releases = {plan}}));
  if (!finding.is_null()) return finding;
  if (!plan.errors.empty()) throw plan.errors.front().within("cannot look for finding " + options.finding);
  Strings holding;
  for (const Finding& other : plan.findings) {
    if (other.action == Action::kHold) holding.push_back(other.id);
  }
  throw Error(release_name(subject) + " has no finding " + options.finding,
              holding.empty() ? "Nothing holds the upgrade now." : "These hold now: " + join_some(holding, 10) + ".");
}

}  // namespace

int run_accept(const Options& options) {
  Session session(options, Deadline(options.timeout));
  const Settings& settings = session.only_release();
  Subject subject = subject_of(session.request(), settings);
  subject.revision =
      read_release(session.api(), settings.namespace_name, settings.release, settings.driver).deployed.revision;
  const Json finding = find_finding(session, options, subject);
  if (text_at(finding, {"rule"}) == to_string(Rule::kHeldByHand)) {
    throw Error("a hold by hand cannot be accepted", "Lift it with: driftgate resume " + typed(subject.release_flags));
  }

  Acceptance acceptance{options.finding, sign(session, options), std::nullopt, subject.revision};
  if (options.accept_for) {
    acceptance.until = acceptance.signature.at + std::chrono::ceil<std::chrono::seconds>(*options.accept_for);
  }
  update_state(session.api(), subject, [&](State& state) {
    std::erase_if(state.acceptances, [&](const Acceptance& earlier) { return earlier.finding == options.finding; });
    if (state.acceptances.size() >= kMostAcceptances) state.acceptances.erase(state.acceptances.begin());
    state.acceptances.push_back(acceptance);
  });
  record_event(session.api(), subject,
               signed_event("FindingAccepted", "Finding " + options.finding + " was accepted", acceptance.signature));
  say("Accepted " + options.finding + (acceptance.until ? " until " + format_time(*acceptance.until) : "") + ": " +
      text_at(finding, {"summary"}));
  say("If nothing else holds, the next `driftgate reconcile` resumes the upgrader.");
  return kExitOk;
}

int run_hold(const Options& options) {
  Session session(options, Deadline(options.timeout));
  const Settings& settings = session.only_release();
  Plan plan{.subject = subject_of(session.request(), settings), .verdict = Verdict::kHold};
  auto& upgrader = plan.subject.upgrader;
  if (!upgrader) read_release(session.api(), settings.namespace_name, settings.release, settings.driver);

  const Signature hold = sign(session, options);
  update_state(session.api(), plan.subject, [&](State& state) { state.hold = hold; });
  record_event(session.api(), plan.subject, signed_event("HeldByHand", "The upgrade is held", hold));
  say("Holding " + release_name(plan.subject) + " until: driftgate resume " + typed(plan.subject.release_flags));
  if (!upgrader) return kExitOk;

  upgrader->running_job = find_running_job(session.api(), settings.cron_job);
  plan.findings = {held_by_hand(plan.subject, hold, hold.at)};
  plan.gate = decide_gate(plan, OnUnknown::kHold);
  set_switch(session.api(), *upgrader, plan.gate, plan.verdict);
  if (plan.gate.situation == GateDecision::Case::kDeferred) {
    throw Error(
        "the hold is recorded, but Job " + upgrader->running_job + " is running, so the upgrader is not paused yet",
        "The next `driftgate reconcile` after that Job pauses it.");
  }
  say(upgrader->ref.describe("") + " is paused.");
  return kExitOk;
}

int run_resume(const Options& options) {
  Session session(options, Deadline(options.timeout));
  const Subject subject = subject_of(session.request(), session.only_release());
  if (!read_state(read_state_config_map(session.api(), subject)).hold) {
    say(release_name(subject) + " is not held by hand. To see what else holds it: driftgate --plan " +
        typed(subject.release_flags));
    return kExitOk;
  }
  const Signature signature = sign(session, options);
  update_state(session.api(), subject, [&](State& state) {
    state.hold.reset();
    state.resumed = signature;
  });
  record_event(session.api(), subject, signed_event("HoldLifted", "The hold by hand was lifted", signature));
  say("Lifted the hold by hand on " + release_name(subject) + ".");
  say("If no finding holds, the next `driftgate reconcile` resumes the upgrader.");
  return kExitOk;
}

}  // namespace driftgate
