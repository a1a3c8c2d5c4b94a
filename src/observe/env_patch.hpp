#pragma once

#include "merge/schema.hpp"

namespace driftgate {

/// strategic_merge_patch, with what Helm does to a variable that a container sets more than once.
Json built_in_patch(const Json& shipped, const Json& target, const Json& live, const Schema& schema);

}  // namespace driftgate
