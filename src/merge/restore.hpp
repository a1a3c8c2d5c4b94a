#pragma once

#include <functional>

#include "merge/owners.hpp"

namespace driftgate::merge {

/// `live` with all of `manifest` laid over it, and without the fields that the manifest lacks and
/// only `unwanted` managers own. The server's defaults are left for a dry-run to put back.
Json restore(const Json& live, const Json& manifest, const Schema& schema,
             const std::function<bool(const Owner&)>& unwanted);

}  // namespace driftgate::merge
