#pragma once

#include <string>

#include "base/text.hpp"

namespace driftgate {

/// What policies/advisories.yaml says about isolating pods in this direction on a server of this version.
Strings isolation_advisories(const std::string& server_version, const std::string& direction);

}  // namespace driftgate
