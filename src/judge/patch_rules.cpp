#include <algorithm>
#include <set>

#include "judge/fate.hpp"
#include "judge/patch_wording.hpp"
#include "judge/rules.hpp"
#include "judge/wording.hpp"

namespace driftgate {
namespace {

Rule rule_for(const Fate& fate) {
  if (!fate.conflicts.empty()) return Rule::kPatchConflicts;
  if (fate.kind == Fate::Kind::kReverted) return Rule::kPatchReverted;
  return fate.kind == Fate::Kind::kAdopted ? Rule::kPatchAdopted : Rule::kPatchSurvives;
}

/// What the id follows: the patch and what would be lost. The uid is in no report, so the id cannot be
/// used to guess a value.
std::string content_of_patch(const ReleaseObject& object, const Patch& patch, const Fate& fate) {
  std::string content = text_at(object.live, {"metadata", "uid"}) + to_text(patch.change.to);
  if (fate.connections) {
    for (const ConnectionChange& change : fate.connections->lost) {
      for (const char* part : {"from", "to"}) content += to_text(at(change.flow, {part, "peers"}));
      content += to_text(at(change.flow, {"ports"})) + to_text(at(change.flow, {"except"}));
    }
    return content;
  }
  for (const Loss& loss : fate.lost) content += patch.change.to.is_null() ? "back" : to_text(loss.part);
  return content + (fate.deletes_object ? "deleted" : "");
}

Finding patch_finding(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch, const Fate& fate) {
  Finding finding =
      make_finding(rule_for(fate), object.ref, to_string(patch.change.path), content_of_patch(object, patch, fate));
  finding.patch = patch_facts(snapshot, object, patch, fate.after);
  describe_patch(snapshot, object, patch, fate, finding);
  return finding;
}

/// A field can have another owner and no patch: one that was changed, and changed back.
Finding bare_conflict(const Snapshot& snapshot, const ReleaseObject& object, const Conflict& conflict) {
  Finding finding =
      make_finding(Rule::kPatchConflicts, object.ref, tidy_server_field(conflict.field), conflict.manager);
  Patch patch{.author = Owner{.manager = conflict.manager}};
  for (const Json& entry : list_at(object.live, {"metadata", "managedFields"})) {
    if (text_at(entry, {"manager"}) == conflict.manager) patch.author->time = parse_time(text_at(entry, {"time"}));
  }
  finding.patch = PatchFacts{.manager = conflict.manager, .time = patch.author->time};
  describe_patch(snapshot, object, patch, {.conflicts = {conflict}}, finding);
  return finding;
}

/// The parts of a policy's spec only mean something together, so they are one patch.
void join_spec_patches(const ReleaseObject& object, std::vector<Patch>& patches) {
  const auto in_spec = std::ranges::stable_partition(patches, std::not_fn(&Patch::is_in_spec));
  if (in_spec.size() < 2) return;
  const Patch& latest = *std::ranges::max_element(
      in_spec, {}, [](const Patch& patch) { return patch.author ? patch.author->time : std::nullopt; });
  Patch whole{{field_path({"spec"}), at(object.unpatched, {"spec"}), at(object.live, {"spec"})}, latest.author};
  patches.erase(in_spec.begin(), in_spec.end());
  patches.push_back(std::move(whole));
}

void judge_object(const Snapshot& snapshot, const PolicyPatches& policies, const ReleaseObject& object,
                  Findings& findings) {
  std::vector<Conflict> unexplained = object.upgrade->conflicts;
  if (object.rollback) std::ranges::copy(object.rollback->conflicts, std::back_inserter(unexplained));
  std::vector<Patch> patches = find_patches(snapshot, object);
  const bool by_connections = policies.contains(&object) && PolicyPatch::applies_to(snapshot, object);
  if (by_connections) join_spec_patches(object, patches);

  for (const Patch& patch : patches) {
    Fate fate = fate_of(object, patch);
    // A refused upgrade leaves the object as it is, which says nothing about the patch.
    if (object.upgrade->refusal && fate.conflicts.empty()) continue;
    if (by_connections && patch.is_in_spec()) overrule(fate, policies.at(&object).fate());
    findings.push_back(patch_finding(snapshot, object, patch, fate));
    std::erase_if(unexplained, [&](const Conflict& conflict) {
      return !fate.conflicts.empty() && overlaps_server_field(patch.change.path, conflict.field);
    });
  }
  std::set<std::string> reported;
  for (const Conflict& conflict : unexplained) {
    if (reported.insert(conflict.field).second) findings.push_back(bare_conflict(snapshot, object, conflict));
  }
}

}  // namespace

void judge_patches(const Snapshot& snapshot, const PolicyPatches& policies, Findings& findings) {
  for (const ReleaseObject& object : snapshot.objects) {
    if (object.upgrade) judge_object(snapshot, policies, object, findings);
  }
}

}  // namespace driftgate
