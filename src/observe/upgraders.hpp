#pragma once

#include <vector>

#include "model/upgrader.hpp"
#include "observe/settings.hpp"

namespace driftgate {

struct FoundUpgrader {
  Json cron_job;                ///< Null for a release that has none.
  bool has_neighbours = false;  ///< Its namespace has other upgraders.
};

/// One for each release that the request means. Throws where it means none.
std::vector<FoundUpgrader> find_upgraders(ApiClient& api, const Request& request);
Settings settings_of(ApiClient& api, const Request& request, const FoundUpgrader& upgrader);

/// The name of an unfinished Job of the upgrader; empty where there is none. A Job that started over an
/// hour ago is stuck, and must not keep the gate from closing. Nor does the Job count that
/// $DRIFTGATE_OWN_JOB names: driftgate runs in it, before its upgrade.
std::string find_running_job(ApiClient& api, const Json& cron_job);

}  // namespace driftgate
