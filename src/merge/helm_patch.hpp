#pragma once

#include "merge/schema.hpp"

// The patches that Helm sends under client-side apply.
namespace driftgate::merge {

/// For built-in kinds: deletes what `shipped` had and `target` lacks, and sets all of `target` that
/// `live` lacks. Throws where Helm fails too: an element of a merged list without its key.
Json strategic_merge_patch(const Json& shipped, const Json& target, const Json& live, const Schema& schema);

/// For custom resources: the RFC 7386 patch from one value to another.
Json json_merge_patch(const Json& from, const Json& to);

}  // namespace driftgate::merge
