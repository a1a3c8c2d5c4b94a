#include "world/data.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "world/workloads.hpp"

namespace driftgate::world {
namespace {

/// With no slash at either end.
std::string tidy_path(const std::string& path) {
  std::string tidy = std::filesystem::path("/" + path + "/").lexically_normal().string();
  return tidy.size() < 2 ? "" : tidy.substr(1, tidy.size() - 2);
}

bool is_inside(const std::string& path, const std::string& folder) {
  return folder.empty() || (path + "/").starts_with(folder + "/");
}

/// Sockets, devices and the node's own files are no data of the workload's.
bool may_hold_data(const Json& host_path) {
  const std::string path = tidy_path(text_at(host_path, {"path"}));
  const auto has_it = [&](std::string_view folder) { return is_inside(path, std::string(folder)); };
  return text_at(host_path, {"type"}).starts_with("Directory") == !text_at(host_path, {"type"}).empty() &&
         !path.empty() &&
         std::ranges::none_of(Keys{"dev", "proc", "sys", "run", "etc", "lib", "tmp", "usr/bin", "usr/lib", "usr/share",
                                   "usr/src", "var/tmp", "var/run", "var/log", "var/lib/kubelet", "var/lib/docker"},
                              has_it);
}

void find_volume(const Json& workload, const std::string& name, Mount& mount) {
  const auto on_claim = [&](const std::string& claim) {
    mount.claim = claim;
    mount.volume = "claim " + claim;
  };
  // A claim template takes the place of the volume with its name.
  for (const Json& claim : list_at(workload, {"spec", "volumeClaimTemplates"})) {
    if (text_at(claim, {"metadata", "name"}) != name) continue;
    return on_claim(name + "-" + text_at(workload, {"metadata", "name"}) + "-" +
                    std::to_string(integer_at(workload, {"spec", "ordinals", "start"})));
  }
  for (const Json& volume : list_at(pod_template(workload), {"spec", "volumes"})) {
    if (text_at(volume, {"name"}) != name) continue;
    mount.is_writable &=
        !flag_at(volume, {"persistentVolumeClaim", "readOnly"}) && !flag_at(volume, {"nfs", "readOnly"});
    if (volume.contains("persistentVolumeClaim"))
      return on_claim(text_at(volume, {"persistentVolumeClaim", "claimName"}));
    if (!mount.is_writable || text_at(workload, {"kind"}) == "DaemonSet") return;
    if (volume.contains("hostPath") && may_hold_data(volume["hostPath"]))
      mount.volume =
          "host path /" + tidy_path(text_at(volume, {"hostPath", "path"}) + "/" + std::exchange(mount.folder, ""));
    if (volume.contains("nfs"))
      mount.volume = "NFS share " + text_at(volume, {"nfs", "server"}) + ":/" +
                     tidy_path(text_at(volume, {"nfs", "path"}) + "/" + std::exchange(mount.folder, ""));
  }
}

}  // namespace

std::vector<Mount> mounts_of(const Json& workload, const Json& container) {
  std::vector<Mount> mounts;
  for (const char* list : {"volumeMounts", "volumeDevices"}) {
    for (const Json& entry : list_at(container, {list})) {
      Mount& mount = mounts.emplace_back(
          Mount{.folder = tidy_path(text_at(entry, {"subPath"}) + text_at(entry, {"subPathExpr"})),
                .path = "/" + tidy_path(text_at(entry, {"mountPath"}) + text_at(entry, {"devicePath"})),
                .container = &container,
                .is_writable = !flag_at(entry, {"readOnly"})});
      find_volume(workload, text_at(entry, {"name"}), mount);
    }
  }
  return mounts;
}

std::vector<Mount> data_mounts(const Json& workload) {
  std::vector<Mount> mounts;
  for (const Json* container : running_containers(workload)) append(mounts, mounts_of(workload, *container));
  std::erase_if(mounts, [](const Mount& mount) { return mount.volume.empty(); });
  return mounts;
}

bool has_data(const Json& workload) {
  const auto is_claim = [](const Json& volume) { return volume.contains("persistentVolumeClaim"); };
  return !list_at(workload, {"spec", "volumeClaimTemplates"}).empty() ||
         std::ranges::any_of(list_at(pod_template(workload), {"spec", "volumes"}), is_claim) ||
         !data_mounts(workload).empty();
}

bool keeps_data_of(const Json& later, const Json& workload) {
  const std::vector<Mount> mounts = data_mounts(workload);
  const bool has_more = replicas_of(workload) > 1 && !list_at(workload, {"spec", "volumeClaimTemplates"}).empty();
  return !mounts.empty() && !has_more && std::ranges::all_of(mounts, [kept = data_mounts(later)](const Mount& mount) {
    return std::ranges::count(kept, mount.volume, &Mount::volume) > 0;
  });
}

Mount resolve(const std::vector<Mount>& mounts, const std::string& path) {
  Mount found;
  for (const Mount& mount : mounts) {
    if (is_inside(tidy_path(path), tidy_path(mount.path)) && mount.path.size() > found.path.size()) found = mount;
  }
  found.folder = tidy_path(found.folder + "/" + tidy_path(path).substr(tidy_path(found.path).size()));
  found.path = "/" + tidy_path(path);
  return found;
}

Strings claims_given_up(const Json& set, const Json& after) {
  const Json& policy = at(after.is_null() ? set : after, {"spec", "persistentVolumeClaimRetentionPolicy"});
  if (text_at(policy, {after.is_null() ? "whenDeleted" : "whenScaled"}) != "Delete") return {};
  const Strings next = after.is_null() ? Strings() : numbered_pods(after);
  const std::set<std::string> staying(next.begin(), next.end());
  Strings claims;
  for (const std::string& pod : numbered_pods(set)) {
    for (const Json& claim : list_at(set, {"spec", "volumeClaimTemplates"})) {
      if (!staying.contains(pod)) claims.push_back(text_at(claim, {"metadata", "name"}) + "-" + pod);
    }
  }
  return claims;
}

}  // namespace driftgate::world
