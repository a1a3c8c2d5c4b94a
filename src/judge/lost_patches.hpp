#pragma once

#include <vector>

#include "model/snapshot.hpp"

namespace driftgate {

/// The remembered patches that went with a new revision, and have been neither restored nor accepted.
std::vector<KnownPatch> lost_patches(const Snapshot& snapshot);

Finding lost_patch_finding(const Snapshot& snapshot, const KnownPatch& patch);

/// The patches that a later run should miss. Not those that a controller will make again.
std::vector<KnownPatch> present_patches(const Snapshot& snapshot, const std::vector<Finding>& findings);

}  // namespace driftgate
