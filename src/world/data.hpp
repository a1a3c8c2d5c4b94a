#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

// Data is what outlives a pod: a claim, or a host path or NFS share that a workload other than a DaemonSet can write.
namespace driftgate::world {

struct Mount {
  std::string volume;  ///< "claim data-db-0", "host path /srv/db" or "NFS share nas:/db". Empty where it is no data.
  std::string claim;   ///< Its name, if it is one. For a claim template, that of the first pod.
  std::string folder;  ///< Within the volume.
  std::string path;    ///< Within the container.
  const Json* container = nullptr;
  bool is_writable = false;
};

/// Those of one container of the workload.
std::vector<Mount> mounts_of(const Json& workload, const Json& container);
/// Those of its running containers that are on data.
std::vector<Mount> data_mounts(const Json& workload);
/// Whether it has a claim, or mounts other data.
bool has_data(const Json& workload);

/// Whether `later` mounts all the data that the workload has.
bool keeps_data_of(const Json& later, const Json& workload);

/// Where a path of the container leads: the mount that it is on, with `path` and `folder` extended to it.
Mount resolve(const std::vector<Mount>& mounts, const std::string& path);

/// The claims that a StatefulSet's controller deletes as it becomes `after`, which is null where the set goes.
Strings claims_given_up(const Json& set, const Json& after);

}  // namespace driftgate::world
