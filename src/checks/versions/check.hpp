#pragma once

#include "inspect/check.hpp"

namespace driftgate {

inline constexpr Rule kVersionShipsDark{"version-ships-dark", Action::kWarn, Rule::Topic::kVersions};
inline constexpr Rule kVersionCollision{"version-collision", Action::kHold, Rule::Topic::kVersions};

/// Whether each version number names one content.
Check versions_check();

}  // namespace driftgate
