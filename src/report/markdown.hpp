#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

/// GitHub's Markdown, for a ticket or a pull request. The values of patches are there only on request.
std::string report_markdown(const Report& report, bool with_values);

}  // namespace driftgate
