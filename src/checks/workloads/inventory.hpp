#pragma once

#include "predict/hooks.hpp"
#include "world/world.hpp"

namespace driftgate::checks::workloads {

/// The Service by whose address pods reach the API server.
inline ObjectRef api_service() { return {"v1", "Service", "default", "kubernetes"}; }

/// What the check has read outside the release, besides the Worlds.
struct Outside {
  Json own_api_service;               ///< Stands in for the Service `kubernetes`, where that cannot be read.
  std::vector<Json> makers;           ///< Objects for which a controller makes a Secret.
  std::vector<ObjectRef> neighbours;  ///< What exists of the kinds that are missed, to suggest a name.
  std::vector<Json> webhook_configurations;
  std::vector<RbacAccess> unlisted_webhooks;  ///< The rights that are missing to see them all.
  std::vector<Json> earlier_hooks;  ///< The deployed revision's hooks with pods; there where one has a new name.
};

/// The Worlds, and the times between them at which hooks run. Each answer is as that of World::find.
class Inventory {
 public:
  Inventory(const world::Worlds& worlds, const Outside& outside)
      : worlds_(worlds), outside_(outside), runs_(predict::hook_runs(worlds.scenario.objects)) {}

  const world::Worlds& worlds() const { return worlds_; }
  const Scenario& scenario() const { return worlds_.scenario; }
  const Outside& outside() const { return outside_; }
  const Json* now(const ObjectRef& ref) const { return or_stand_in(ref, worlds_.now.find(ref)); }
  const Json* after(const ObjectRef& ref) const { return or_stand_in(ref, worlds_.after.find(ref)); }
  /// As the pods of this object will find it: those of a hook start in the middle of the upgrade.
  const Json* seen_by(const ReleaseObject& user, const ObjectRef& ref) const;

 private:
  const Json* or_stand_in(const ObjectRef& ref, const Json* found) const;

  const world::Worlds& worlds_;
  const Outside& outside_;
  std::vector<predict::HookRun> runs_;
};

/// The version whose pods run now; for a hook, or a Job that is gone, the one that the deployed revision has.
const Json& running_version(const ReleaseObject& object);
/// Whether the object will start pods after the upgrade: not a Job that is done, nor a template that is not placed.
bool will_run_pods(const ReleaseObject& object);
/// Whether the workload will have no replicas, or the chart suspends it.
bool is_idle(const ReleaseObject& workload);

}  // namespace driftgate::checks::workloads
