#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

/// One page with no script and nothing to fetch. It has the redacted values of patches.
std::string report_html(const Report& report);

}  // namespace driftgate
