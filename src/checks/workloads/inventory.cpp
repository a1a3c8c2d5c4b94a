#include "checks/workloads/inventory.hpp"

namespace driftgate::checks::workloads {

Inventory::Inventory(const Scenario& scenario, const Outside& outside)
    : scenario_(scenario), outside_(outside), runs_(predict::hook_runs(scenario.objects)) {
  for (const ReleaseObject& object : scenario.objects) {
    objects_.emplace(object.ref.identity(), &object);
    if (!object.live.is_null() && object.expected().is_null())
      deleted_uids_.insert(text_at(object.live, {"metadata", "uid"}));
  }
}

const ReleaseObject* Inventory::in_release(const ObjectRef& ref) const {
  const auto found = objects_.find(ref.identity());
  return found == objects_.end() ? nullptr : found->second;
}

const Json* Inventory::now(const ObjectRef& ref) {
  if (const ReleaseObject* object = in_release(ref)) return &*object->live;
  const auto found = outside_.objects.find(ref.identity());
  if (found != outside_.objects.end()) return &found->second;
  unread_.emplace(ref.identity(), ref);
  return nullptr;
}

const Json* Inventory::after(const ObjectRef& ref) {
  if (const ReleaseObject* object = in_release(ref)) {
    return object->hook && predict::is_deleted_on_success(*object) ? &absent_ : &object->expected();
  }
  const Json* object = now(ref);
  if (object == nullptr) return nullptr;
  const auto& owners = list_at(*object, {"metadata", "ownerReferences"});
  const auto is_deleted = [&](const Json& owner) { return deleted_uids_.contains(text_at(owner, {"uid"})); };
  return !owners.empty() && std::ranges::all_of(owners, is_deleted) ? &absent_ : object;
}

const Json* Inventory::seen_by(const ReleaseObject& user, const ObjectRef& ref) {
  const auto own =
      std::ranges::find_if(runs_, [&](const predict::HookRun& run) { return &scenario_.objects[run.index] == &user; });
  if (own == runs_.end()) return after(ref);
  const ReleaseObject* object = in_release(ref);
  if (object == nullptr || !object->hook) return own->before ? now(ref) : after(ref);
  // Helm waits only for a Job or a Pod; the pods of another kind see every hook in the end.
  const auto last = is_one_of(user.ref.kind, {"Job", "Pod"}) ? own : runs_.end();
  const Json* seen = &*object->live;
  for (auto run = runs_.begin(); run != last; ++run) {
    if (&scenario_.objects[run->index] == object) seen = run->before == own->before ? &*object->target : after(ref);
  }
  return seen;
}

const Json& running_version(const ReleaseObject& object) {
  return object.hook || (object.live.is_null() && object.ref.is("batch", "Job")) ? object.shipped : object.live;
}

bool is_idle(const ReleaseObject& workload) {
  return at(workload.expected(), {"spec", "replicas"}) == 0 || flag_at(workload.target, {"spec", "suspend"});
}

bool will_run_pods(const ReleaseObject& object) {
  const bool is_done =
      !object.hook && object.ref.is("batch", "Job") && !at(object.live, {"status", "completionTime"}).is_null();
  return !is_done && !object.ref.namespace_name.empty() && !pod_template(object.expected()).is_null();
}

}  // namespace driftgate::checks::workloads
