#pragma once

#include <vector>

#include "model/upgrader.hpp"
#include "observe/settings.hpp"

namespace driftgate {

/// One for each release that the request means. Throws where it means none.
std::vector<Settings> find_upgraders(ApiClient& api, const Request& request);

/// The name of an unfinished Job of the upgrader; empty where there is none. A Job that started over an
/// hour ago is stuck, and must not keep the gate from closing. Nor does the Job count that
/// $DRIFTGATE_OWN_JOB names: driftgate runs in it, before its upgrade.
std::string find_running_job(ApiClient& api, const Json& cron_job);

}  // namespace driftgate
