#pragma once

#include <vector>

#include "merge/schema.hpp"

namespace driftgate::merge {

/// A part of an edit that a later version of the value does not have.
struct Loss {
  enum class Kind : uint8_t {
    kGone,  ///< The edit set `part`, and it is no longer there.
    kBack,  ///< The edit removed `part`, and it is there again.
  };
  Kind kind = Kind::kGone;
  Json part;  ///< An element or a line, or the whole value.
};

/// What `after` lacks of the edit that turned `before` into `edited`. Atomic lists are compared element
/// by element and multi-line strings line by line, so other changes beside the edit are no loss. Where it
/// cannot tell, it is a loss: a needless hold can be accepted, and a wrong permit cannot be taken back.
std::vector<Loss> losses(const Json& before, const Json& edited, const Json& after, const Schema& schema);

}  // namespace driftgate::merge
