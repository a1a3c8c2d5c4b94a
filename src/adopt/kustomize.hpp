#pragma once

#include <string>

#include "adopt/adoption.hpp"

namespace driftgate::adopt {

/// The operations of a JSON patch that make `object` have `wanted` at `path`. They are also applied to it. An element
/// is tested before it is changed, so that the patch fails where a later chart has another in its place.
Json operations_for(Json& object, const merge::Path& path, const Json& wanted);

/// The `patches` of a kustomization or of a Flux post-renderer, as YAML. Says in `adoption` what they do not keep.
std::string adopt_as_patches(Trials& trials, const Baseline& baseline, Adoption& adoption);

}  // namespace driftgate::adopt
