#pragma once

#include "inspect/check.hpp"

namespace driftgate {

inline constexpr Rule kUpgradeFails{.name = "upgrade-fails", .action = Action::kHold, .fails_upgrade = true};

/// What Helm or the server would refuse.
Check failures_check();

}  // namespace driftgate
