#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "world/world.hpp"

// A workload is any object with a pod template, or a pod.
namespace driftgate::world {

/// The kinds of workload that are listed around a release. Any other shows by its pods.
const Kinds& workload_kinds();

/// Of its pods.
const Json& labels_of(const Json& workload);
bool has_labels(const Json& workload, const Json& wanted);
/// Whether it is a pod that a controller has made from a template.
bool is_copy(const Json& object);
/// Whether its pods run until they are stopped, unlike those of a Job.
bool is_lasting(const Json& workload);
/// 1 where it states none.
int64_t replicas_of(const Json& workload);
/// The names of a StatefulSet's pods.
Strings numbered_pods(const Json& set);
/// Its containers and sidecars, without the init containers that end before those start.
Objects running_containers(const Json& workload);

/// What a container of the workload becomes in `later`. Null where it goes, and no new one comes.
const Json* container_after(const Json& workload, const Json& container, const Json& later);

/// What sets the number of its replicas. Null for nothing.
const Json* autoscaler_of(const World& world, const ObjectRef& workload);
/// The same among the release's objects, which takes no request. A null value for nothing.
const Json& own_autoscaler_of(const World& world, const ObjectRef& workload);
/// Whether it has replicas, or an autoscaler that starts some when they are needed.
bool is_running(const World& world, const Json& workload);

/// Those of the workloads that cannot start without the object.
Objects users_of(const ObjectRef& ref, const Objects& workloads);

/// The workload itself as the upgrade leaves it. For one that goes, the release's new workload that does the same job:
/// it mounts the same data, backs the same Service or host, or runs the same image. Null for none.
const ReleaseObject* successor_of(const Worlds& worlds, const ReleaseObject& workload);

}  // namespace driftgate::world
