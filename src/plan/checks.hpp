#pragma once

#include "rules/check.hpp"

namespace driftgate::plan {

/// Only `driftgate resume` lifts it: no policy and no acceptance.
inline const Rule kHeldByHand =
    rules::declare_rule({.name = "held-by-hand", .action = Action::kHold, .is_by_hand = true});

/// In the order in which their findings are listed.
std::vector<rules::Check> all_checks();

Rules all_rules();

}  // namespace driftgate::plan
