#pragma once

#include "judge/rules.hpp"

namespace driftgate {

/// The pre-flight checks: what works now and would not after the upgrade.
inline void judge_preflight(const Snapshot& /*snapshot*/, Findings& /*findings*/) {}

}  // namespace driftgate
