#include <algorithm>
#include <atomic>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/fleet.hpp"
#include "cli/publish.hpp"
#include "cli/session.hpp"
#include "cli/terminal.hpp"
#include "gate/switch.hpp"
#include "judge/judge.hpp"
#include "observe/observe.hpp"

namespace driftgate {
namespace {

/// One run of --plan or reconcile.
class PlanRun {
 public:
  explicit PlanRun(const Options& options)
      : options_(options),
        publisher_(options),
        report_{.generated_at = current_time(), .carried_out = options.verb == Verb::kReconcile},
        whole_run_(options.timeout),
        // A plan that runs out of time is unknown, and there must be time left to pause for it.
        planning_(report_.carried_out
                      ? options.timeout - std::min(options.timeout / 5, std::chrono::milliseconds(10000))
                      : options.timeout) {}

  int run() {
    try {
      plan_releases();
    } catch (const Error& error) {
      report_.releases.push_back(
          {.subject = {.namespace_name = options_.request.namespace_name, .name = options_.request.release},
           .errors = {Error(Redactor().scrub(error.cause()), error.cure())}});
      if (policy_error_) report_.releases.back().errors.push_back(*policy_error_);
      all_carried_out_ = false;
    }
    const bool written = push_and_write();
    print(render_report(report_, options_));
    if (options_.guard) return guard_exit_code();
    if (report_.releases.empty()) return written ? kExitOk : kExitError;  // A shard that no release falls in.
    if (std::ranges::count(report_.releases, Verdict::kUnknown, &Plan::verdict) > 0) all_carried_out_ = false;
    if (!report_.carried_out) return written ? exit_code(report_.verdict()) : kExitError;
    return all_carried_out_ && written && !publisher_.is_misconfigured() ? kExitOk : kExitError;
  }

 private:
  void read_policy() {
    try {
      policy_ = load_policy(options_);
    } catch (const Error& error) {
      // A mistake in the policy must not leave the gate open.
      log_error(error.sentence());
      policy_ = default_policy();
      policy_error_ = error;
      all_carried_out_ = false;
    }
  }

  void plan_releases() {
    std::optional<Watchdog> setting_up(whole_run_);
    read_policy();
    Session session(options_, planning_);
    Fleet fleet(session, options_, whole_run_);
    setting_up.reset();
    const Watchdog watchdog(whole_run_, [&] {
      if (report_.carried_out && policy_.on_unknown == OnUnknown::kHold) fleet.pause_unfinished();
    });
    fleet.plan([&](Cluster& cluster, const Settings& settings,
                   int64_t turns) { return plan_release(session, cluster, settings, turns); },
               report_);
  }

  /// False where the files could not be written.
  bool push_and_write() const {
    const Watchdog watchdog(whole_run_);
    publisher_.push_metrics(report_, whole_run_);
    try {
      if (!options_.report_dir.empty()) write_report_folder(report_, options_);
      return true;
    } catch (const Error& error) {
      log_error(error.sentence());
      return false;
    }
  }

  /// Only the verdict decides: a report that cannot be filed is no reason to keep an upgrade out.
  int guard_exit_code() const {
    const Verdict verdict = report_.verdict();
    if (verdict == Verdict::kUnknown && policy_.on_unknown == OnUnknown::kLeave) {
      log_warning("guard: this upgrade goes ahead unchecked, as the policy says onUnknown: leave");
      return kExitOk;
    }
    log_progress(verdict == Verdict::kPermit ? "guard: this upgrade goes ahead" : "guard: this upgrade does not start");
    return exit_code(verdict);
  }

  /// Runs on several threads.
  Plan plan_release(const Session& session, Cluster& cluster, const Settings& settings, int64_t turns) {
    Snapshot snapshot{
        .subject = subject_of(session.request(), settings), .taken_at = current_time(), .policy = policy_};
    const auto judge_unchecked = [&](const Error& error) {
      snapshot = {.subject = snapshot.subject,
                  .taken_at = snapshot.taken_at,
                  .state = snapshot.state,
                  .policy = snapshot.policy,
                  .errors = {error}};
      return judge(snapshot, snapshot.policy);
    };
    Plan plan;
    try {
      snapshot = observe(cluster, session.request(), settings, policy_);
      if (policy_error_) snapshot.policy = policy_;
      plan = policy_error_ ? judge_unchecked(*policy_error_) : judge(snapshot, snapshot.policy);
      // In a pod this may be a person, or a CronJob that has lost its --policy; so neither policy may object.
      if (plan.verdict != Verdict::kHold && snapshot.policy.file != policy_.file &&
          cluster.api().connection().is_pods_own) {
        snapshot.policy = policy_;
        snapshot.subject.upgrade.settings.erase("policy");
        plan = judge(snapshot, policy_);
      }
    } catch (const std::exception& fault) {
      plan = judge_unchecked(
          Error("unexpected fault: " + snapshot.redactor.scrub(fault.what()), "Please report it as a bug."));
    }
    if (!report_.carried_out) return plan;
    const Deadline share = cluster.api().deadline();
    cluster.api().set_deadline(whole_run_);
    move_switch(cluster, settings, snapshot, plan);
    // A report that cannot be stored must leave time to pause the releases that come after.
    cluster.api().set_deadline(Deadline(std::max(share.left(), whole_run_.left() / turns)));
    store_report(cluster, snapshot, plan);
    return plan;
  }

  void fail(Plan& plan, const Snapshot& snapshot, const Error& error) {
    all_carried_out_ = false;
    const auto is_same = [&](const Error& earlier) {
      return earlier.cure() == error.cure() && earlier.cause() == error.cause();
    };
    if (std::ranges::none_of(plan.errors, is_same)) {
      plan.errors.emplace_back(snapshot.redactor.scrub(error.cause()), error.cure());
    }
  }

  void move_switch(Cluster& cluster, const Settings& settings, const Snapshot& snapshot, Plan& plan) {
    using Case = GateDecision::Case;
    const auto& upgrader = plan.subject.upgrader;
    const bool nothing_to_pause = plan.verdict == Verdict::kHold && !upgrader;
    if (plan.gate.situation == Case::kDeferred || nothing_to_pause) {
      all_carried_out_ = false;
    }
    if (!upgrader) return;
    try {
      // A resume can start a missed run at once, so the plan must still be true.
      if (plan.gate.action() == GateAction::kResume) require_unchanged(cluster, settings, snapshot);
      set_switch(cluster.api(), *upgrader, plan.gate, plan.verdict);
    } catch (const Error& error) {
      fail(plan, snapshot, error);
      if (plan.gate.action() != GateAction::kNone) plan.gate.situation = Case::kFailed;
    }
  }

  void store_report(Cluster& cluster, const Snapshot& snapshot, Plan& plan) {
    // A mistyped --release is to leave nothing behind.
    if (plan.subject.name.empty() || (plan.subject.revision == 0 && !plan.subject.upgrader)) return;
    try {
      publisher_.publish(cluster.api(), snapshot, plan, report_.generated_at,
                         cluster.api().connection().is_pods_own && !options_.policy_file.empty());
    } catch (const Error& error) {
      fail(plan, snapshot, error);
    }
  }

  const Options& options_;
  Publisher publisher_;
  Policy policy_;
  std::optional<Error> policy_error_;
  Report report_;
  Deadline whole_run_;
  Deadline planning_;
  std::atomic<bool> all_carried_out_ = true;
};

}  // namespace

int run_plan(const Options& options) { return PlanRun(options).run(); }

}  // namespace driftgate
