#pragma once

#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate {

/// Since when the plan's release has been held, and from which versions; nothing where it is not held.
std::optional<Held> hold_so_far(const Plan& plan, const State& state, OnUnknown on_unknown, Time now);

/// Those of `patches` that fit in the state, in their order. Values are given up before whole patches are.
std::vector<KnownPatch> patches_that_fit(std::vector<KnownPatch> patches);

/// Brings the state up to date with a plan, and returns what is news. The same plan again is no news.
std::vector<Occasion> remember(State& state, const Plan& plan, const Policy& policy, Time now);

}  // namespace driftgate
