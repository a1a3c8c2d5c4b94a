#pragma once

#include "rules/check.hpp"

namespace driftgate::rules {

/// Its path is the name of the rule that could not be checked, so that a policy can waive one kind of blind spot.
inline const Rule kBlindSpot = declare_rule({"blind-spot", Action::kUnknown});

/// `user` is the one who lacks the rights.
Draft blind_spot_finding(const Context& context, const BlindSpot& spot, const std::string& user);

}  // namespace driftgate::rules
