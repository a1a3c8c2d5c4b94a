#include "judge/lost_patches.hpp"

#include <algorithm>

#include "judge/restoring.hpp"
#include "judge/wording.hpp"
#include "merge/loss.hpp"

namespace driftgate {
namespace {

const ReleaseObject* object_of(const Snapshot& snapshot, const KnownPatch& patch) {
  const auto found = std::ranges::find(snapshot.objects, patch.object.identity(),
                                       [](const ReleaseObject& object) { return object.ref.identity(); });
  return found == snapshot.objects.end() ? nullptr : &*found;
}

/// Salted as the id of every patch is, so it tells no more about the value than the report does.
std::string lost_patch_id(const ReleaseObject& object, const Path& path, const Json& value) {
  const std::string content = text_at(object.live, {"metadata", "uid"}) + to_text(value);
  return make_finding(Rule::kPatchLost, object.ref, to_string(path), content).id;
}

bool survives_redaction(const Snapshot& snapshot, const ReleaseObject& object, const Path& path, const Json& value) {
  return patch_facts(snapshot, object, Patch{{path, nullptr, value}}, nullptr).live == value;
}

bool is_still_there(const Snapshot& snapshot, const KnownPatch& patch) {
  const ReleaseObject* object = object_of(snapshot, patch);
  const bool exists = object != nullptr && !object->live.is_null();
  if (patch.path.empty()) return !exists;
  if (!exists) return patch.whole && patch.to.is_null();
  const Json& now = value_at(object->live, patch.path);
  if (patch.id == lost_patch_id(*object, patch.path, now)) return true;
  // Both are null for the removal of a value that was not kept.
  const bool comparable = patch.whole && patch.from != patch.to;
  if (comparable && losses(patch.from, patch.to, now, schema_at(object->schema, patch.path)).empty()) return true;
  // Whoever set the field anew knows better than an old value does. In a list, the rest may still be missed.
  if (patch.whole && now.is_array()) return false;
  return std::ranges::any_of(find_patches(snapshot, *object), [&](const Patch& newer) {
    return !newer.is_deletion() && is_within(to_string(newer.change.path), to_string(patch.path));
  });
}

bool was_let_go(const Snapshot& snapshot, const KnownPatch& patch) {
  return std::ranges::any_of(snapshot.state.acceptances, [&](const Acceptance& acceptance) {
    if (patch.lost_at) return acceptance.finding == patch.id && acceptance.signature.at >= *patch.lost_at;
    return acceptance.finding == patch.finding && (!acceptance.until || snapshot.taken_at < *acceptance.until);
  });
}

bool comes_back_by_itself(const Snapshot& snapshot, const Patch& patch) {
  static const Policy built_in = default_policy();
  const Finding reverted{.patch = PatchFacts{.manager = patch.author ? patch.author->manager : ""}};
  return is_image_refresh(snapshot, patch) ||
         std::ranges::any_of(built_in.rules, [&](const PolicyRule& rule) { return rule.matches(reverted); });
}

const Finding* finding_about(const ReleaseObject& object, const Patch& patch, const std::vector<Finding>& findings) {
  const std::string path = to_string(patch.change.path);
  const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.patch && finding.rule != Rule::kPatchLost && finding.object &&
           finding.object->name == object.ref.name && finding.object->identity() == object.ref.identity() &&
           (finding.path == path || (finding.path == "spec" && patch.is_in_spec()));
  });
  return found == findings.end() ? nullptr : &*found;
}

Strings secret_keys_in(const Difference& change) {
  if (change.path.empty() || change.path.front().field != "data") return {};
  if (change.path.size() > 1) return {change.path[1].field};
  Strings keys;
  for (const auto& [key, token] : map_at(change.to, {})) keys.push_back(key);
  return keys;
}

KnownPatch known_patch(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch,
                       const Finding* finding) {
  const auto& [path, from, to] = patch.change;
  // A pending revision may be an upgrade by hand that has yet to reach this object.
  const bool pending = snapshot.status == ReleaseStatus::kStuck;
  const bool keeps_from = survives_redaction(snapshot, object, path, from);
  // What was taken out of a list or a text can be told only from its old value.
  const bool needs_from = to.is_structured() || contains(text_at(to, {}), "\n");
  KnownPatch known{.id = lost_patch_id(object, path, to),
                   .finding = finding == nullptr ? "" : finding->id,
                   .object = object.ref,
                   .path = path,
                   .revision = pending ? snapshot.subject.revision : snapshot.last_revision,
                   .manager = patch.author ? patch.author->manager : "",
                   .whole = survives_redaction(snapshot, object, path, to) && (keeps_from || !needs_from)};
  if (finding != nullptr && finding->rule == Rule::kPatchAdopted) known.adopted_by = snapshot.subject.target;
  if (known.whole) known.to = to;
  if (known.whole && keeps_from) known.from = from;
  if (object.ref.is("", "Secret")) known.secret_keys = secret_keys_in(patch.change);
  return known;
}

}  // namespace

std::vector<KnownPatch> lost_patches(const Snapshot& snapshot) {
  // What could not be read is not gone.
  const bool sees_all = snapshot.errors.empty();
  std::vector<KnownPatch> lost;
  for (KnownPatch patch : snapshot.state.memory.patches) {
    if (was_let_go(snapshot, patch) || (sees_all && is_still_there(snapshot, patch))) continue;
    if (!patch.lost_at) {
      const bool adopted = !patch.adopted_by.empty() && patch.adopted_by == snapshot.subject.installed &&
                           snapshot.status == ReleaseStatus::kDeployed;
      if (!sees_all || adopted || patch.revision == snapshot.last_revision) continue;
      patch.lost_at = snapshot.taken_at;
      patch.lost_with = snapshot.last_revision;
    }
    lost.push_back(std::move(patch));
  }
  // The server refuses a mount without its volume, so the commands must come in this order.
  std::ranges::stable_partition(lost, [](const KnownPatch& patch) {
    return !patch.to.is_null() && std::ranges::count(patch.path, "volumes", &Step::field) > 0;
  });
  return lost;
}

Finding lost_patch_finding(const Snapshot& snapshot, const KnownPatch& patch) {
  const std::string name = name_of(snapshot, patch.object);
  Finding finding = make_finding(Rule::kPatchLost, patch.object, to_string(patch.path), "");
  finding.id = patch.id;
  finding.summary = "Revision " + std::to_string(patch.lost_with) +
                    (patch.path.empty() ? " recreated " + name + ", which had been deleted"
                                        : " undid the patch to " + finding.path + " of " + name);
  finding.detail = "The patch" + (patch.manager.empty() ? "" : " (" + patch.manager + ")") + " was there at revision " +
                   std::to_string(patch.revision) + ", and was found gone at " +
                   format_time(patch.lost_at.value_or(snapshot.taken_at)) + ".";
  finding.patch = PatchFacts{.manager = patch.manager};
  finding.remedy = {how_to_restore(snapshot, object_of(snapshot, patch), patch),
                    way("Let it go", accept_command(snapshot, finding))};
  return finding;
}

std::vector<KnownPatch> present_patches(const Snapshot& snapshot, const std::vector<Finding>& findings) {
  std::vector<KnownPatch> present;
  for (const ReleaseObject& object : snapshot.objects) {
    for (const Patch& patch : find_patches(snapshot, object)) {
      if (comes_back_by_itself(snapshot, patch)) continue;
      present.push_back(known_patch(snapshot, object, patch, finding_about(object, patch, findings)));
    }
  }
  return present;
}

}  // namespace driftgate
