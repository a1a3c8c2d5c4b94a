#pragma once

#include <vector>

#include "judge/policy_patch.hpp"
#include "model/policy.hpp"

// Each family of rules is a pure function of the Snapshot, in a file of its own.
namespace driftgate {

using Findings = std::vector<Finding>;

/// patch-reverted, patch-conflicts, patch-adopted and patch-survives. Those in `policies` are judged by connections.
void judge_patches(const Snapshot& snapshot, const PolicyPatches& policies, Findings& findings);
/// upgrade-fails.
void judge_failures(const Snapshot& snapshot, Findings& findings);
/// flow-cut and flow-opened.
void judge_flows(const Snapshot& snapshot, const Networks& networks, const PolicyPatches& patches, Findings& findings);
/// flow-required.
void judge_required_flows(const Snapshot& snapshot, const Networks& networks, const Policy& policy, Findings& findings);
/// pods-isolated.
void judge_isolation(const Snapshot& snapshot, const Networks& networks, Findings& findings);

}  // namespace driftgate
