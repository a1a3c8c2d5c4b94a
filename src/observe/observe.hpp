#pragma once

#include "model/snapshot.hpp"
#include "observe/cluster.hpp"
#include "observe/settings.hpp"

namespace driftgate {

/// Who the release and its upgrader are, as far as that takes no request.
Subject subject_of(const Request& request, const Settings& settings);

/// Gathers all that the judge needs, and writes nothing. What goes wrong is in the Snapshot's errors.
/// The default `policy` gives way to the one that the CronJob has stored.
Snapshot observe(Cluster& cluster, const Request& request, const Settings& settings, const Policy& policy);

/// The stored state of a release; null where there is none.
Json read_state_config_map(ApiClient& api, const Subject& subject);

/// Throws where the release, its objects or its state have changed since the Snapshot was taken.
void require_unchanged(Cluster& cluster, const Settings& settings, const Snapshot& snapshot);

}  // namespace driftgate
