#pragma once

#include <map>
#include <set>
#include <string>

#include "model/hook_runs.hpp"

namespace driftgate {

/// What exists now, and what will. Each answer is the object, a null value where there is none, or no pointer
/// where the Snapshot cannot tell. It remembers those, so that only what a check asks for has to be read.
class Inventory {
 public:
  explicit Inventory(const Snapshot& snapshot);

  const Snapshot& snapshot() const { return snapshot_; }
  const Json* now(const ObjectRef& ref);
  const Json* after(const ObjectRef& ref);
  /// As the pods of this object will find it: those of a hook start in the middle of the upgrade.
  const Json* seen_by(const ReleaseObject& user, const ObjectRef& ref);

  const std::map<std::string, ObjectRef>& unread() const { return unread_; }

 private:
  const ReleaseObject* in_release(const ObjectRef& ref) const;

  const Snapshot& snapshot_;
  std::vector<HookRun> runs_;
  std::map<std::string, const ReleaseObject*> objects_;
  std::set<std::string> deleted_uids_;
  std::map<std::string, ObjectRef> unread_;
  Json absent_;
};

/// The version whose pods run now; for a hook, or a Job that is gone, the one that the deployed revision has.
const Json& running_version(const ReleaseObject& object);
/// Whether the object will start pods after the upgrade: not a Job that is done, nor a template that is not placed.
bool will_run_pods(const ReleaseObject& object);
/// The path of the pod's spec in a workload, with a dot at its end.
std::string pod_spec_prefix(const Json& workload);

/// A container of a workload.
struct PlacedContainer {
  const Json* spec;
  std::string name;
  std::string path;
};
std::vector<PlacedContainer> placed_containers(const Json& workload);

}  // namespace driftgate
