#pragma once

#include "merge/schema.hpp"

namespace driftgate::merge {

/// The fields, such as "spec.selector", whose change from `live` to `after` the server would refuse. It knows only the
/// common ones, of built-in kinds.
Strings immutable_changes(const Json& live, const Json& after, const Schema& schema);

}  // namespace driftgate::merge
