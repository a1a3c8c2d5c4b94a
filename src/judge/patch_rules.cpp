#include <algorithm>
#include <set>

#include "judge/fate.hpp"
#include "judge/rules.hpp"
#include "judge/wording.hpp"

namespace driftgate {
namespace {

/// The findings about the patches of one object.
class PatchJudge {
 public:
  PatchJudge(const Snapshot& snapshot, const ReleaseObject& object)
      : snapshot_(snapshot), object_(object), name_(name_of(snapshot, object.ref)) {}

  void judge(Findings& findings) const {
    std::vector<Conflict> unexplained = object_.upgrade->conflicts;
    if (object_.rollback) std::ranges::copy(object_.rollback->conflicts, std::back_inserter(unexplained));
    for (const Patch& patch : find_patches(snapshot_, object_)) {
      const Fate fate = fate_of(object_, patch);
      // A refused upgrade leaves the object as it is, which says nothing about the patch.
      if (object_.upgrade->refusal && fate.conflicts.empty()) continue;
      findings.push_back(finding_for(patch, fate));
      std::erase_if(unexplained, [&](const Conflict& conflict) {
        return !fate.conflicts.empty() && overlaps_server_field(patch.change.path, conflict.field);
      });
    }
    std::set<std::string> reported;
    for (const Conflict& conflict : unexplained) {
      if (reported.insert(conflict.field).second) findings.push_back(bare_conflict(conflict));
    }
  }

 private:
  Finding finding_for(const Patch& patch, const Fate& fate) const {
    Rule rule = fate.kind == Fate::Kind::kAdopted ? Rule::kPatchAdopted : Rule::kPatchSurvives;
    if (fate.kind == Fate::Kind::kReverted) rule = Rule::kPatchReverted;
    if (!fate.conflicts.empty()) rule = Rule::kPatchConflicts;

    // The uid is in no report, so the id cannot be used to guess a value.
    std::string content = text_at(object_.live, {"metadata", "uid"}) + to_text(patch.change.to);
    for (const Loss& loss : fate.lost) {
      const bool is_whole = patch.change.to.is_null() && loss.kind == Loss::Kind::kBack;
      content += is_whole ? "back" : to_text(loss.part);
    }
    if (fate.deletes_object) content += "deleted";

    Finding finding = make_finding(rule, object_.ref, to_string(patch.change.path), content);
    finding.patch = patch_facts(snapshot_, object_, patch, fate.after);
    finding.detail = history(patch);
    if (rule == Rule::kPatchConflicts) {
      describe_conflict(fate.conflicts.front(), fate, finding);
    } else if (rule == Rule::kPatchReverted) {
      describe_reversal(patch, fate, finding);
    } else {
      describe_kept(patch, fate, finding);
    }
    return finding;
  }

  std::string history(const Patch& patch) const {
    if (patch.author) return name_ + " was patched " + when_and_who(snapshot_, patch.author);
    if (patch.is_deletion()) return name_ + " was deleted (the server does not record when or by whom)";
    return name_ + " was patched (the server does not record when or by whom)";
  }

  std::string place(const Finding& finding) const { return finding.path + " of " + name_; }

  static std::string actor(const Fate& fate) { return fate.by_rollback ? "The rollback" : "The upgrade"; }

  std::string harm(const Patch& patch, const Fate& fate, const Finding& finding) const {
    if (patch.is_deletion()) return "recreate " + name_;
    if (fate.deletes_object) return "delete " + name_ + ", and its patch to " + finding.path;
    if (object_.hook) return "recreate the hook " + name_ + " without its patch to " + finding.path;
    if (patch.change.to.is_null()) return "put back " + place(finding);
    if (fate.after.is_null()) return "remove " + place(finding);
    const PatchFacts& shown = *finding.patch;
    if (shown.live.is_number() || shown.live.is_boolean()) {
      return "change " + place(finding) + " from " + to_text(shown.live) + " to " + shorten(to_text(shown.after), 40);
    }
    return "undo the patch to " + place(finding);
  }

  void describe_reversal(const Patch& patch, const Fate& fate, Finding& finding) const {
    finding.summary = actor(fate) + " would " + harm(patch, fate, finding);
    if (fate.by_rollback) {
      finding.detail += "; the release is stuck, and its recovery first rolls back to a revision without that.";
      finding.remedy = {way("Let it go", accept_command(snapshot_, finding))};
      return;
    }
    finding.detail += "; " + target_name(snapshot_) + (patch.is_deletion() ? " still has it." : " does not have that.");
    finding.remedy = {keep_by_values(), way("Let it go", accept_command(snapshot_, finding))};
    if (is_image_refresh(snapshot_, patch)) {
      finding.action = Action::kWarn;
      finding.detail += " It only pins the image to a digest, as this release's image refresher does.";
    }
  }

  std::string keep_by_values() const {
    return way("Keep it for good",
               "have the chart take it up; if a value sets it: " + upgrade_command(snapshot_, "--set KEY=VALUE"));
  }

  void describe_conflict(const Conflict& conflict, const Fate& fate, Finding& finding) const {
    finding.summary = actor(fate) + " would fail: " + place(finding) + " belongs to " + conflict.manager;
    finding.detail += "; server-side apply refuses to change the field, and leaves the release half applied.";
    const std::string forced = fate.by_rollback
                                   ? "helm rollback " + shell_quote(snapshot_.subject.name) + " -n " +
                                         shell_quote(snapshot_.subject.namespace_name) + " --force-conflicts"
                                   : upgrade_command(snapshot_, "--force-conflicts");
    if (fate.lost.empty()) {
      finding.detail += " Forcing is safe for this field: no patch to it is lost.";
      finding.remedy = {way("Force it", forced)};
    } else {
      finding.remedy = {keep_by_values(), way("Let it go", forced)};
    }
  }

  void describe_kept(const Patch& patch, const Fate& fate, Finding& finding) const {
    const std::string what = patch.is_deletion() ? "the deletion of " + name_ : "the patch to " + place(finding);
    finding.detail += ".";
    finding.remedy = {"Nothing to do."};
    if (fate.kind == Fate::Kind::kSurvives) {
      finding.summary = "The upgrade leaves alone " + what;
      return;
    }
    finding.summary = "The upgrade takes up " + what;
    if (snapshot_.subject.upgrade.flags.rolls_back) {
      finding.action = Action::kWarn;
      finding.detail += " If the upgrade fails, it rolls back (--atomic) to a manifest without the patch.";
      finding.remedy = {"Watch this upgrade, and patch again if it is rolled back."};
    }
  }

  /// A field can have another owner and no patch: one that was changed, and changed back.
  Finding bare_conflict(const Conflict& conflict) const {
    Finding finding =
        make_finding(Rule::kPatchConflicts, object_.ref, tidy_server_field(conflict.field), conflict.manager);
    finding.patch = PatchFacts{.manager = conflict.manager};
    for (const Json& entry : list_at(object_.live, {"metadata", "managedFields"})) {
      if (text_at(entry, {"manager"}) == conflict.manager) finding.patch->time = parse_time(text_at(entry, {"time"}));
    }
    finding.detail = name_ + " was last written " +
                     when_and_who(snapshot_, Owner{.manager = conflict.manager, .time = finding.patch->time});
    describe_conflict(conflict, {}, finding);
    return finding;
  }

  const Snapshot& snapshot_;
  const ReleaseObject& object_;
  std::string name_;
};

}  // namespace

void judge_patches(const Snapshot& snapshot, Findings& findings) {
  for (const ReleaseObject& object : snapshot.objects) {
    if (object.upgrade) PatchJudge(snapshot, object).judge(findings);
  }
}

}  // namespace driftgate
