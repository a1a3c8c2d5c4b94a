#pragma once

#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate::plan {

/// The say that one release has about its upgrader's switch.
struct Vote {
  Plan* plan = nullptr;
  OnUnknown on_unknown = OnUnknown::kHold;
};

/// Gives the plans of all the releases of one upgrader their common `gate`. It follows from the gravest verdict and the
/// switch as it stands, never from a past run. Where the run only `observes`, no pause begins.
void decide_gate(const std::vector<Vote>& votes, bool observes = false);

/// For SwitchState::pause_may_conflict: whether Helm would apply the switch server-side, and without force.
bool may_conflict_with_pause(const Scenario& scenario, const SwitchState& upgrader);

/// What holds, or what could not be checked, in one line; empty for a permit.
std::string why_held(const Plan& plan);

/// Every upgrade makes the verdict unknown for a moment, which is nothing to wake anyone for.
bool is_mid_upgrade(const Plan& plan);

/// Since when the plan's release has been held, and from which versions; nothing where it is not held.
std::optional<Held> hold_so_far(const Plan& plan, const State& state, OnUnknown on_unknown, Time now);

}  // namespace driftgate::plan
