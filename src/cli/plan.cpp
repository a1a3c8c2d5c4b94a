#include <unistd.h>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "cli/terminal.hpp"
#include "gate/store.hpp"
#include "gate/switch.hpp"
#include "judge/judge.hpp"
#include "observe/observe.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace driftgate {
namespace {

/// A ConfigMap holds 1 MiB, and the state needs room beside the report.
constexpr size_t kLargestStoredReport = size_t{700} << 10U;

/// One run of --plan or reconcile.
class PlanRun {
 public:
  explicit PlanRun(const Options& options)
      : options_(options),
        report_{.generated_at = current_time(), .carried_out = options.verb == Verb::kReconcile},
        whole_run_(options.timeout),
        // A plan that runs out of time is unknown, and there must be time left to pause for it.
        planning_(report_.carried_out
                      ? options.timeout - std::min(options.timeout / 5, std::chrono::milliseconds(10000))
                      : options.timeout) {}

  int run() {
    try {
      policy_ = load_policy(options_);
    } catch (const Error& error) {
      // A mistake in the policy must not leave the gate open.
      log_error(error.sentence());
      policy_error_ = error;
      all_carried_out_ = false;
    }
    try {
      Session session(options_, planning_);
      for (const Settings& settings : session.releases()) plan_release(session, settings);
    } catch (const Error& error) {
      report_.releases.push_back(
          {.subject = {.namespace_name = options_.request.namespace_name, .name = options_.request.release},
           .errors = {Error(Redactor().scrub(error.cause()), error.cure())}});
      if (policy_error_) report_.releases.back().errors.push_back(*policy_error_);
      all_carried_out_ = false;
    }
    print(options_.output == "json" ? to_text(report_json(report_, options_.verbose), 2) + "\n"
                                    : report_text(report_, {wants_colour(STDOUT_FILENO), options_.verbose}));
    if (!report_.carried_out) return exit_code(report_.verdict());
    return all_carried_out_ ? kExitOk : kExitError;
  }

 private:
  void plan_release(Session& session, const Settings& settings) {
    session.api().set_deadline(planning_);
    Snapshot snapshot = session.observe(settings, policy_);
    if (policy_error_)
      snapshot = {.subject = snapshot.subject, .taken_at = snapshot.taken_at, .errors = {*policy_error_}};
    Plan plan = judge(snapshot, policy_);
    if (report_.carried_out) {
      session.api().set_deadline(whole_run_);
      move_switch(session, settings, snapshot, plan);
      store_report(session, snapshot, plan);
    }
    report_.releases.push_back(std::move(plan));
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

  void move_switch(Session& session, const Settings& settings, const Snapshot& snapshot, Plan& plan) {
    using Case = GateDecision::Case;
    const auto& upgrader = plan.subject.upgrader;
    const bool nothing_to_pause = plan.verdict == Verdict::kHold && !upgrader;
    if (plan.verdict == Verdict::kUnknown || plan.gate.situation == Case::kDeferred || nothing_to_pause) {
      all_carried_out_ = false;
    }
    if (!upgrader) return;
    try {
      // A resume can start a missed run at once, so the plan must still be true.
      if (plan.gate.action() == GateAction::kResume) require_unchanged(session.cluster(), settings, snapshot);
      set_switch(session.api(), *upgrader, plan.gate, plan.verdict);
    } catch (const Error& error) {
      fail(plan, snapshot, error);
      if (plan.gate.action() != GateAction::kNone) plan.gate.situation = Case::kFailed;
    }
  }

  void store_report(Session& session, const Snapshot& snapshot, Plan& plan) {
    // A mistyped --release is to leave nothing behind.
    if (plan.subject.name.empty() || (plan.subject.revision == 0 && !plan.subject.upgrader)) return;
    try {
      const auto remember = [&](State& state) {
        state.ledger = updated_ledger(state.ledger, snapshot.chart_facts);
        std::erase_if(state.acceptances, [&](const Acceptance& acceptance) {
          return acceptance.revision <= plan.subject.revision &&
                 !acceptance.is_in_force(plan.subject.revision, snapshot.taken_at);
        });
      };
      update_state(session.api(), plan.subject, remember,
                   report_json_within({report_.generated_at, true, {plan}}, kLargestStoredReport));
    } catch (const Error& error) {
      fail(plan, snapshot, error);
    }
  }

  const Options& options_;
  Policy policy_;
  std::optional<Error> policy_error_;
  Report report_;
  Deadline whole_run_;
  Deadline planning_;
  bool all_carried_out_ = true;
};

}  // namespace

int run_plan(const Options& options) { return PlanRun(options).run(); }

}  // namespace driftgate
