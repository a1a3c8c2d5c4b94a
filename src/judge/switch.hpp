#pragma once

#include "model/plan.hpp"
#include "model/policy.hpp"

namespace driftgate {

/// Derives what to do with the upgrader from the verdict and the switch as it stands; never from a past run.
GateDecision decide_gate(const Plan& plan, OnUnknown on_unknown);

/// What holds, or what could not be checked, in one line; empty for a permit.
std::string why_held(const Plan& plan);

/// For the CronJob's annotation: why it is paused, and how to resume it with kubectl alone.
std::string pause_reason(const Subject& subject, const std::string& why);

}  // namespace driftgate
