#pragma once

#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate {

/// Runs every rule, applies the policy and the acceptances, and decides the verdict and the gate.
Plan judge(const Snapshot& snapshot, const Policy& policy);

Finding held_by_hand(const Subject& subject, const Signature& hold, Time now);

}  // namespace driftgate
