#pragma once

#include "model/snapshot.hpp"

namespace driftgate {

/// The command that makes a lost patch again on the object as it is now, or what to do where its value was not kept.
/// `object` is null where the release no longer has it.
Remedy how_to_restore(const Snapshot& snapshot, const ReleaseObject* object, const KnownPatch& patch);

}  // namespace driftgate
