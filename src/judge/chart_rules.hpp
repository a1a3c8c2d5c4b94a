#pragma once

#include "judge/rules.hpp"

namespace driftgate {

/// values-* and version-*. Runs last, since reused values can be the reason for another rule's finding.
inline void judge_chart(const Snapshot& /*snapshot*/, const std::optional<Networks>& /*networks*/,
                        Findings& /*findings*/) {}

}  // namespace driftgate
