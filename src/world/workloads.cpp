#include "world/workloads.hpp"

#include <algorithm>
#include <set>

#include "kube/references.hpp"
#include "model/image.hpp"
#include "world/data.hpp"
#include "world/routes.hpp"
#include "world/services.hpp"

namespace driftgate::world {
namespace {

/// No list of names is made for more.
constexpr int64_t kMostNumberedPods = 10'000;

bool share_data(const Json& one, const Json& other) {
  return std::ranges::any_of(data_mounts(one), [&](const Mount& mount) {
    return std::ranges::count(data_mounts(other), mount.volume, &Mount::volume) > 0;
  });
}

bool share_a_service(const Worlds& worlds, const Json& old, const Json& next) {
  return std::ranges::any_of(worlds.scenario.objects, [&](const ReleaseObject& service) {
    return service.ref.is("", "Service") && selects(service.live, old) && selects(version_after(service), next);
  });
}

/// The hosts and paths by which the release's own routes lead to the workload.
std::set<std::string> entrances_to(const World& world, const Json& workload) {
  std::set<std::string> keys;
  for (const Json* route : world.own()) {
    for (const Link& link : links_of(*route, Relation::kRoutes)) {
      if (selects(world.find_own(link.to), workload)) keys.insert(key_of(link.entrance));
    }
  }
  return keys;
}

bool share_an_entrance(const Worlds& worlds, const Json& old, const Json& next) {
  return std::ranges::any_of(
      entrances_to(worlds.now, old),
      [later = entrances_to(worlds.after, next)](const std::string& key) { return later.contains(key); });
}

const Json* autoscaler_among(const Objects& objects, const ObjectRef& workload) {
  for (const Json* autoscaler : objects) {
    for (const Link& link : links_of(*autoscaler, Relation::kScales)) {
      if (link.to.identity() == workload.identity()) return autoscaler;
    }
  }
  return nullptr;
}

std::string main_image(const Json& workload) {
  const Objects containers = running_containers(workload);
  return containers.empty() ? "" : parse_image(text_at(*containers.front(), {"image"})).name();
}

}  // namespace

const Kinds& workload_kinds() {
  static const Kinds kinds = {{"apps/v1", "Deployment"},
                              {"apps/v1", "StatefulSet"},
                              {"apps/v1", "DaemonSet"},
                              {"batch/v1", "CronJob"},
                              {"v1", "Pod"}};
  return kinds;
}

const Json& labels_of(const Json& workload) { return at(pod_template(workload), {"metadata", "labels"}); }

bool has_labels(const Json& workload, const Json& wanted) {
  const Json& labels = labels_of(workload);
  return std::ranges::all_of(map_at(wanted, {}),
                             [&](const auto& label) { return at(labels, {label.first}) == label.second; });
}

bool is_copy(const Json& object) {
  return text_at(object, {"kind"}) == "Pod" && !list_at(object, {"metadata", "ownerReferences"}).empty();
}

bool is_lasting(const Json& workload) {
  const Json& pod = pod_template(workload);
  return !pod.is_null() && reference_to(workload).group() != "batch" &&
         is_one_of(text_at(pod, {"spec", "restartPolicy"}), {"", "Always"});
}

int64_t replicas_of(const Json& workload) {
  return at(workload, {"spec", "replicas"}).is_number() ? integer_at(workload, {"spec", "replicas"}) : 1;
}

Strings numbered_pods(const Json& set) {
  Strings names;
  const int64_t first = integer_at(set, {"spec", "ordinals", "start"});
  for (int64_t number = 0; number < std::min(replicas_of(set), kMostNumberedPods); ++number)
    names.push_back(text_at(set, {"metadata", "name"}) + "-" + std::to_string(first + number));
  return names;
}

Objects running_containers(const Json& workload) {
  const Json& pod = at(pod_template(workload), {"spec"});
  Objects containers = mapped(list_at(pod, {"containers"}), [](const Json& container) { return &container; });
  for (const Json& container : list_at(pod, {"initContainers"})) {
    if (text_at(container, {"restartPolicy"}) == "Always") containers.push_back(&container);
  }
  return containers;
}

const Json* container_after(const Json& workload, const Json& container, const Json& later) {
  const auto name_of = [](const Json* one) { return text_at(*one, {"name"}); };
  const Strings today = mapped(running_containers(workload), name_of);
  const Json* found = nullptr;
  for (const Json* next : running_containers(later)) {
    if (name_of(next) == name_of(&container)) return next;
    const bool has_same_image =
        parse_image(text_at(*next, {"image"})).name() == parse_image(text_at(container, {"image"})).name();
    if ((found == nullptr || has_same_image) && !is_listed(name_of(next), today)) found = next;
  }
  return found;
}

const Json* autoscaler_of(const World& world, const ObjectRef& workload) {
  return autoscaler_among(world.with_links(Relation::kScales, workload.namespace_name), workload);
}

const Json& own_autoscaler_of(const World& world, const ObjectRef& workload) {
  static const Json none;
  const Json* found = autoscaler_among(world.own(), workload);
  return found == nullptr ? none : *found;
}

bool is_running(const World& world, const Json& workload) {
  if (replicas_of(workload) > 0) return true;
  // A HorizontalPodAutoscaler leaves a workload at 0 alone, unless it may put it there itself.
  const Json* autoscaler = autoscaler_of(world, reference_to(workload));
  return autoscaler != nullptr &&
         (text_at(*autoscaler, {"kind"}) != "HorizontalPodAutoscaler" || at(*autoscaler, {"spec", "minReplicas"}) == 0);
}

Objects users_of(const ObjectRef& ref, const Objects& workloads) {
  Objects users = workloads;
  std::erase_if(users, [&](const Json* workload) {
    const auto names_it = [&](const kube::Reference& reference) { return reference.to.identity() == ref.identity(); };
    return is_copy(*workload) || std::ranges::none_of(kube::required_references(*workload), names_it);
  });
  return users;
}

const ReleaseObject* successor_of(const Worlds& worlds, const ReleaseObject& workload) {
  const bool stays = !version_after(workload).is_null();
  if (stays && !workload.target.is_null()) return &workload;
  // Helm may leave behind a workload that the chart has replaced.
  const ReleaseObject* best = stays ? &workload : nullptr;
  int best_likeness = 0;
  for (const Json* next : worlds.after.own_workloads()) {
    const ReleaseObject* other = worlds.scenario.find(reference_to(*next));
    if (other == nullptr || !other->live.is_null() || other->ref.namespace_name != workload.ref.namespace_name ||
        other->hook || is_lasting(*next) != is_lasting(workload.live))
      continue;
    const bool has_same_image = !main_image(*next).empty() && main_image(*next) == main_image(workload.live);
    const int likeness =
        (share_data(workload.live, *next) ? 4 : 0) +
        (share_a_service(worlds, workload.live, *next) || share_an_entrance(worlds, workload.live, *next) ? 2 : 0) +
        (has_same_image ? 1 : 0);
    if (likeness > best_likeness) std::tie(best, best_likeness) = std::pair(other, likeness);
  }
  return best;
}

}  // namespace driftgate::world
