#pragma once

#include <optional>

#include "model/policy.hpp"
#include "model/state.hpp"

// The CronJob leaves its policy in the state, so that a command typed by hand judges as it does.
namespace driftgate {

/// The default policy stands for a file that could not be read.
void store_pods_policy(State& state, const Policy& policy, Time now);

/// Nothing where none is stored, or the CronJob has not run for a week. Throws where it cannot be read.
std::optional<Policy> pods_policy(const State& state, Time now);

}  // namespace driftgate
