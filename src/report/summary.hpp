#pragma once

#include "model/plan.hpp"

namespace driftgate {

/// A table with a line for each release, the gravest first, and a count of the verdicts.
Strings summary_table(const Report& report);

}  // namespace driftgate
