#pragma once

#include "base/json.hpp"
#include "merge/schema.hpp"

namespace driftgate::merge {

/// The number that a quantity such as "512Mi" or "100m" stands for.
double amount_of(const Json& quantity);

/// What the server would store of the object `written`, as near as can be told without asking it: from the schema, the
/// commonest defaults, and what it has made of the manifest that Helm `sent` last, which is in `live`.
Json likely_stored(const Json& written, const Json& live, const Json& sent, const Schema& schema);

}  // namespace driftgate::merge
