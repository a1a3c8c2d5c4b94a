#include "judge/patches.hpp"

#include <algorithm>

namespace driftgate {
namespace {

bool is_gate_field(const Snapshot& snapshot, const ReleaseObject& object, const Path& path) {
  const auto& upgrader = snapshot.subject.upgrader;
  if (!upgrader || upgrader->ref.identity() != object.ref.identity()) return false;
  return to_string(path) == "spec.suspend" ||
         is_one_of(path.back().field, {kPausedAtAnnotation, kPausedReasonAnnotation});
}

/// What kubectl notes about a command that has had its effect, so that nothing is lost with it.
bool is_mere_record(const Path& path) {
  return is_one_of(path.back().field, {"kubectl.kubernetes.io/restartedAt", "kubernetes.io/change-cause"});
}

/// Whether a revision that failed or is pending may have removed the value.
bool helm_may_have_removed(const Snapshot& snapshot, const ReleaseObject& object, const Path& path) {
  if (object.hook) return !object.hook->has_run;
  return snapshot.status != ReleaseStatus::kDeployed && value_at(object.attempted, path).is_null();
}

bool was_deleted_by_hand(const Snapshot& snapshot, const ReleaseObject& object) {
  const bool removes_itself =
      object.ref.is("batch", "Job") && !at(object.shipped, {"spec", "ttlSecondsAfterFinished"}).is_null();
  return !object.shipped.is_null() && !object.hook && !object.ref.name.empty() && !removes_itself &&
         !helm_may_have_removed(snapshot, object, {});
}

bool is_autoscaled(const Snapshot& snapshot, const ReleaseObject& object) {
  return std::ranges::any_of(snapshot.objects, [&](const ReleaseObject& other) {
    return other.ref.namespace_name == object.ref.namespace_name &&
           text_at(other.live, {"spec", "scaleTargetRef", "name"}) == object.ref.name &&
           is_one_of(text_at(other.live, {"spec", "scaleTargetRef", "kind"}), {"", object.ref.kind});
  });
}

/// A person before a controller, and of several the latest.
std::optional<Owner> likely_author(std::vector<Owner> owners) {
  std::erase_if(owners, [](const Owner& owner) { return !owner.is_outsider() && !owner.is_control_plane(); });
  if (owners.empty()) return std::nullopt;
  return std::ranges::max(owners, {}, [](const Owner& owner) { return std::pair(owner.is_outsider(), owner.time); });
}

bool is_patch(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch,
              const std::vector<Owner>& owners) {
  const Path& path = patch.change.path;
  const Json& intended = value_at(object.intended(), path);
  if (patch.change.to.is_null()) {
    // What is not there has no owner. Without the server's word, a blank may just not have been stored.
    const bool was_shipped = !value_at(object.shipped, path).is_null();
    return was_shipped && !(object.unpatched_is_local && is_blank(intended)) &&
           !helm_may_have_removed(snapshot, object, path);
  }
  if (patch.author) return patch.author->is_outsider() || !is_blank(intended) || intended.is_number();
  if (intended.is_null() && owners.empty()) return is_scale_field(path) && !is_autoscaled(snapshot, object);
  return !intended.is_null() && std::ranges::none_of(owners, &Owner::is_helm);
}

bool runs_set_image(const std::string& script) {
  return std::ranges::any_of(split(script, '\n'), [](const std::string& line) {
    return !trim(line).starts_with('#') && contains(line, "kubectl") && contains(line, " set image");
  });
}

bool refreshes_images(const Snapshot& snapshot, const ReleaseObject& cron_job) {
  const Json& pod = pod_template(cron_job.shipped);
  Strings scripts;
  for (const Json& container : containers_of(pod)) {
    scripts.push_back(join(strings_at(container, {"command"}), " ") + " " + join(strings_at(container, {"args"}), " "));
  }
  for (const Json& volume : list_at(pod, {"spec", "volumes"})) {
    for (const ReleaseObject& other : snapshot.objects) {
      if (!other.ref.is("", "ConfigMap") || other.ref.name != text_at(volume, {"configMap", "name"})) continue;
      for (const auto& [file, content] : map_at(other.shipped, {"data"})) scripts.push_back(text_at(content, {}));
    }
  }
  return std::ranges::any_of(scripts, runs_set_image);
}

std::string image_repository(const std::string& image) {
  std::string name = image.substr(0, image.find('@'));
  name = name.substr(0, name.find(':', name.rfind('/') + 1));
  for (const std::string_view implied : {"docker.io/", "library/"}) {
    if (name.starts_with(implied)) name.erase(0, implied.size());
  }
  return name;
}

}  // namespace

std::vector<Patch> find_patches(const Snapshot& snapshot, const ReleaseObject& object) {
  std::vector<Patch> patches;
  if (object.live.is_null() && was_deleted_by_hand(snapshot, object)) patches.emplace_back();
  if (object.live.is_null() || object.unpatched.is_null()) return patches;

  for (Difference& change : object_differences(object.unpatched, object.live, object.schema)) {
    if (is_gate_field(snapshot, object, change.path) || is_mere_record(change.path)) continue;
    const std::vector<Owner> owners = change.to.is_null() ? std::vector<Owner>() : owners_of(object.live, change.path);
    Patch patch{std::move(change), likely_author(owners)};
    if (is_patch(snapshot, object, patch, owners)) patches.push_back(std::move(patch));
  }
  return patches;
}

bool is_image_refresh(const Snapshot& snapshot, const Patch& patch) {
  if (patch.is_deletion() || patch.change.path.back().field != "image") return false;
  const std::string pinned = text_at(patch.change.to, {});
  return contains(pinned, "@sha256:") && image_repository(pinned) == image_repository(text_at(patch.change.from, {})) &&
         std::ranges::any_of(snapshot.objects, [&](const ReleaseObject& object) {
           return object.ref.is("batch", "CronJob") && refreshes_images(snapshot, object);
         });
}

}  // namespace driftgate
