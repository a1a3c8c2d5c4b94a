#pragma once

#include "model/policy.hpp"
#include "model/state.hpp"

namespace driftgate::plan {

/// The policy that a run was given.
struct GivenPolicy {
  Policy policy = default_policy();
  std::optional<Error> mistake;  ///< Why the file cannot be used. That must not leave the gate open.

  /// The policy that the CronJob has stored, where the run was given none: a run by hand must not lift its pause.
  std::optional<Policy> gives_way_to(const State& state, Time now) const;
};

/// The default one where `file` is empty.
GivenPolicy load_policy(const std::string& file);

}  // namespace driftgate::plan
