#pragma once

#include <cstdint>

#include "base/json.hpp"

// What the scheduler would make of a workload's pods, were they the only ones.
namespace driftgate::checks::workloads {

/// All that its pods ask of a node. Equal where those parts are.
Json demands_of(const Json& workload);
/// Whether a pod leaves less room on its node for another of the same workload.
bool excludes_its_like(const Json& workload);
/// How many of its pods the node takes.
int64_t room_on(const Json& node, const Json& workload);

}  // namespace driftgate::checks::workloads
