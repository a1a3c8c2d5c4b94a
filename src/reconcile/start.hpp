#pragma once

#include "plan/pipeline.hpp"

namespace driftgate::reconcile {

/// How a run began for one release. The state keeps the order of the runs, and shows one that was killed.
struct Start {
  int64_t number = 0;  ///< See model/runs.hpp.
  /// Where the last scheduled run has not finished, the state as it left it. This run has then not begun.
  std::optional<State> unfinished;

  bool is_overtaken(const State& state, const Subject& subject) const {
    return state.runs_of(subject.upgrader).stored > number;
  }
  /// For the run's last write: false where it is overtaken.
  bool finish(State& state, const Subject& subject, Time now) const;
};

struct StartOptions {
  bool is_scheduled = false;  ///< Nobody is there to see that the run was killed.
  bool is_retry = false;      ///< An unfinished run has been dealt with.
  Time due_at;
};

/// Does not throw: where the state cannot be written, the plan says so.
Start start_run(kube::ApiClient& api, const Subject& subject, const StartOptions& options);

/// What stands in for the plan that the unfinished run did not make.
plan::Planned plan_of_unfinished_run(const kube::ApiClient& api, const Subject& subject, State state,
                                     const plan::GivenPolicy& given);

}  // namespace driftgate::reconcile
