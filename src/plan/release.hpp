#pragma once

#include <functional>

#include "chart/repository.hpp"
#include "inspect/check.hpp"
#include "kube/cluster.hpp"
#include "model/plan.hpp"
#include "model/policy.hpp"
#include "predict/predictor.hpp"
#include "upgrader/settings.hpp"

namespace driftgate {

/// The policy that a run was given.
struct GivenPolicy {
  Policy policy = default_policy();
  std::optional<Error> mistake;  ///< Why the file cannot be used. That must not leave the gate open.

  /// The policy that the CronJob has stored, where the run was given none: a run by hand must not lift its pause.
  std::optional<Policy> gives_way_to(const State& state, Time now) const;
};

/// The default one where `file` is empty.
GivenPolicy load_policy(const std::string& file);

/// A plan, with what it was made from.
struct Planned {
  Plan plan;
  std::vector<StateEdit> edits;
  Scenario scenario;
  State state;
  Policy policy;
  Redactor redactor;
  bool is_whole = false;  ///< The plan had no errors when it was made.
};

/// For trying other futures of a release, while all that its plan was made from is at hand.
struct Workbench {
  Context context;
  Predictor& predictor;
  Deadline deadline;
  std::function<const Future&(const Target&)> judge;  ///< Predicts it, and runs every rule.
};
using Experiment = std::function<void(Workbench&)>;

/// Predicts the upgrade and judges it, and writes nothing. What goes wrong is among the plan's errors.
/// The plan's `gate` is left to plan/visit.hpp.
/// `experiment` runs last, if the plan has no errors.
Planned plan_release(Cluster& cluster, Downloads& downloads, const Settings& settings, const GivenPolicy& given,
                     const Experiment& experiment = {});

}  // namespace driftgate
