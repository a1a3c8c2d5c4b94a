#pragma once

#include "rules/check.hpp"

namespace driftgate {

/// Only `driftgate resume` lifts it: no policy and no acceptance.
inline const Rule kHeldByHand = declare_rule({.name = "held-by-hand", .action = Action::kHold, .is_by_hand = true});

/// In the order in which their findings are listed.
std::vector<Check> all_checks();

Rules all_rules();

}  // namespace driftgate
