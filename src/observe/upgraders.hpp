#pragma once

#include <vector>

#include "model/upgrader.hpp"
#include "observe/settings.hpp"

namespace driftgate {

struct FoundUpgrader {
  ObjectRef ref;                ///< Empty for a release that has none.
  std::string listed;           ///< The CronJob as text, in which form a fleet of them takes little memory.
  bool has_neighbours = false;  ///< Its namespace has other upgraders.

  /// Null for a release that has none.
  Json cron_job() const { return parse_json_or_null(listed); }
  std::string name() const { return ref.namespace_name + "/" + ref.name; }
  /// It was expected, and is not there.
  bool is_missing() const { return listed.empty() && !ref.name.empty(); }
};

/// One for each release that the request means. Throws where it means none.
std::vector<FoundUpgrader> find_upgraders(ApiClient& api, const Request& request);
Settings settings_of(ApiClient& api, const Request& request, const FoundUpgrader& upgrader);

/// The name of an unfinished Job of the upgrader; empty where there is none. A Job that started over an
/// hour ago is stuck, and must not keep the gate from closing. Nor does the Job count that
/// $DRIFTGATE_OWN_JOB names: driftgate runs in it, before its upgrade.
std::string find_running_job(ApiClient& api, const Json& cron_job);

}  // namespace driftgate
