#pragma once

#include "judge/rules.hpp"

namespace driftgate {

/// values-lost, values-replaced, values-unknown and values-differ.
void judge_overrides(const Snapshot& snapshot, Findings& findings);
/// values-stale. It also tells in the remedy of each hold so far whether new defaults would lift it.
void judge_stale_values(const Snapshot& snapshot, const std::optional<Networks>& networks, const Policy& policy,
                        Findings& findings);
/// version-ships-dark and version-collision.
void judge_versions(const Snapshot& snapshot, Findings& findings);

/// values-* and version-*. Runs last, since reused values can be the reason for another rule's finding.
inline void judge_chart(const Snapshot& snapshot, const std::optional<Networks>& networks, const Policy& policy,
                        Findings& findings) {
  judge_stale_values(snapshot, networks, policy, findings);
  judge_overrides(snapshot, findings);
  judge_versions(snapshot, findings);
}

}  // namespace driftgate
