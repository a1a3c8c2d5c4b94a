#pragma once

#include "model/plan.hpp"

namespace driftgate {

/// What happened, or would happen, to the upgrader and what comes next, in a few lines.
Strings gate_note(const Plan& plan, bool carried_out);

}  // namespace driftgate
