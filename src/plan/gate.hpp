#pragma once

#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate {

/// Derives what to do with the upgrader from the verdict and the switch as it stands; never from a past run.
GateDecision decide_gate(const Plan& plan, OnUnknown on_unknown);

/// What holds, or what could not be checked, in one line; empty for a permit.
std::string why_held(const Plan& plan);

/// Every upgrade makes the verdict unknown for a moment, which is nothing to wake anyone for.
bool is_mid_upgrade(const Plan& plan);

/// Since when the plan's release has been held, and from which versions; nothing where it is not held.
std::optional<Held> hold_so_far(const Plan& plan, const State& state, OnUnknown on_unknown, Time now);

}  // namespace driftgate
