#pragma once

#include "base/json.hpp"

namespace driftgate {

/// What is known about the release's values and about the published versions of its chart.
struct ChartFacts {};

/// The stored ledger of first sightings, with this run's added.
inline Json updated_ledger(const Json& ledger, const ChartFacts& /*facts*/) { return ledger; }

}  // namespace driftgate
