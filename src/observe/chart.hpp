#pragma once

#include "observe/target.hpp"

// Gathers the Snapshot's ChartFacts.
namespace driftgate {

/// Compares the release's values with the chart's defaults and with the intended values.
void observe_values(const Settings& settings, const Release& release, const Target& target, Snapshot& snapshot);

/// Compares the installed chart and the target with what is published, and with the ledger.
void observe_versions(ApiClient& api, const Settings& settings, const Release& release, const Charts& charts,
                      Snapshot& snapshot);

}  // namespace driftgate
