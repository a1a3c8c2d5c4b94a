#pragma once

#include "judge/fate.hpp"

namespace driftgate {

/// Says in a patch-* finding what, who, when and what to do, and softens or sharpens its action where the
/// circumstances call for it.
void describe_patch(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch, const Fate& fate,
                    Finding& finding);

}  // namespace driftgate
