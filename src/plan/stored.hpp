#pragma once

#include "kube/client.hpp"
#include "model/policy.hpp"
#include "model/scenario.hpp"
#include "model/state.hpp"

namespace driftgate::plan {

/// The stored state of a release; null where there is none.
Json read_state_config_map(kube::ApiClient& api, const Subject& subject);

/// As read_state(), with a hold by hand that only the upgrader still knows of, and without one whose time is up.
State state_of(const Subject& subject, const Json& config_map, Time now);

/// The CronJob leaves its policy in the state, so that a command typed by hand judges as it does.
/// The default policy stands for a file that could not be read.
void store_pods_policy(State& state, const Policy& policy, Time now);

/// Nothing where none is stored, or the CronJob has not run for a week. Throws where it cannot be read.
std::optional<Policy> pods_policy(const State& state, Time now);

}  // namespace driftgate::plan
