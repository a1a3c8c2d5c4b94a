#pragma once

#include <set>

#include "predict/hooks.hpp"

namespace driftgate::checks::workloads {

/// What the check has read outside the release.
struct Outside {
  std::map<std::string, Json> objects;  ///< By identity; null where there is none. Of a Secret's data, only the keys.
  std::vector<Json> makers;             ///< Objects for which a controller makes a Secret.
  std::vector<ObjectRef> neighbours;    ///< What exists of the kinds that are missed, to suggest a name.
  std::vector<Json> webhook_configurations;
  std::vector<RbacAccess> unlisted_webhooks;     ///< The rights that are missing to see them all.
  std::map<std::string, RbacAccess> unreadable;  ///< By identity, the right that is missing.
  std::vector<Json> earlier_hooks;  ///< The deployed revision's hooks with pods; there where one has a new name.
};

/// What exists now, and what will. Each answer is the object, a null value where there is none, or no pointer
/// where that has not been read. It remembers those, so that only what a check asks for has to be read.
class Inventory {
 public:
  Inventory(const Scenario& scenario, const Outside& outside);

  const Scenario& scenario() const { return scenario_; }
  const Outside& outside() const { return outside_; }
  const Json* now(const ObjectRef& ref);
  const Json* after(const ObjectRef& ref);
  /// As the pods of this object will find it: those of a hook start in the middle of the upgrade.
  const Json* seen_by(const ReleaseObject& user, const ObjectRef& ref);

  const std::map<std::string, ObjectRef>& unread() const { return unread_; }

 private:
  const ReleaseObject* in_release(const ObjectRef& ref) const;

  const Scenario& scenario_;
  const Outside& outside_;
  std::vector<predict::HookRun> runs_;
  std::map<std::string, const ReleaseObject*> objects_;
  std::set<std::string> deleted_uids_;
  std::map<std::string, ObjectRef> unread_;
  Json absent_;
};

/// The version whose pods run now; for a hook, or a Job that is gone, the one that the deployed revision has.
const Json& running_version(const ReleaseObject& object);
/// Whether the object will start pods after the upgrade: not a Job that is done, nor a template that is not placed.
bool will_run_pods(const ReleaseObject& object);
/// Whether the workload will have no replicas, or the chart suspends it.
bool is_idle(const ReleaseObject& workload);

}  // namespace driftgate::checks::workloads
