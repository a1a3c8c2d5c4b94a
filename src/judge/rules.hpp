#pragma once

#include <vector>

#include "model/snapshot.hpp"

// Each family of rules is a pure function of the Snapshot, in a file of its own.
namespace driftgate {

using Findings = std::vector<Finding>;

/// patch-reverted, patch-conflicts, patch-adopted and patch-survives.
void judge_patches(const Snapshot& snapshot, Findings& findings);
/// upgrade-fails.
void judge_failures(const Snapshot& snapshot, Findings& findings);

}  // namespace driftgate
