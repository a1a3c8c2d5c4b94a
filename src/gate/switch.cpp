#include "gate/switch.hpp"

#include "base/log.hpp"
#include "merge/owners.hpp"

namespace driftgate {
namespace {

/// Server-side apply, since what a later apply leaves out is removed along with its owner. A merge
/// patch would leave an owner behind, for a later upgrade to conflict with.
void apply_own_fields(ApiClient& api, const Upgrader& upgrader, Json fields, const std::string& doing) {
  const ObjectRef& ref = upgrader.ref;
  fields["apiVersion"] = ref.api_version;
  fields["kind"] = ref.kind;
  fields["metadata"].update({{"name", ref.name}, {"namespace", ref.namespace_name}, {"uid", upgrader.uid}});
  const std::string path = api_path(ref.api_version, "cronjobs", ref.namespace_name, ref.name);
  const bool suspends = flag_at(fields, {"spec", "suspend"});
  const ApiResponse response = api.send({.method = "PATCH",
                                         .path = path + "?force=true&fieldManager=" + std::string(kOwnManager),
                                         .body = std::move(fields),
                                         .content_type = kApplyPatch});
  if (response.status == 409) {
    // A resume whose answer was lost is sent again, and then conflicts with itself.
    const Upgrader now = read_upgrader(api.get(path, ref.describe("")));
    if (!suspends && now.uid == upgrader.uid && !now.suspended && !now.is_marked()) return;
    throw Error("cannot " + doing + " " + ref.describe("") + ": it changed since it was read",
                "The next run decides anew.");
  }
  if (!response.ok()) throw response.error(doing + " " + ref.describe(""));
}

void pause_upgrader(ApiClient& api, const Upgrader& upgrader, const std::string& reason) {
  Json fields;
  fields["spec"]["suspend"] = true;
  Json& annotations = fields["metadata"]["annotations"];
  annotations[std::string(kPausedAtAnnotation)] = format_time(upgrader.paused_at.value_or(current_time()));
  annotations[std::string(kPausedReasonAnnotation)] = reason;
  apply_own_fields(api, upgrader, fields, "pause");
}

/// Only if the CronJob is as it was read, so that a hold set meanwhile stands.
void withdraw(ApiClient& api, const Upgrader& upgrader, bool keep_suspended) {
  Json fields;
  fields["metadata"]["resourceVersion"] = upgrader.resource_version;
  if (keep_suspended) fields["spec"]["suspend"] = true;
  apply_own_fields(api, upgrader, fields, keep_suspended || !upgrader.suspended ? "tidy" : "resume");
}

}  // namespace

void set_switch(ApiClient& api, const Upgrader& upgrader, const GateDecision& decision, Verdict verdict) {
  using Case = GateDecision::Case;
  const bool idle = upgrader.running_job.empty();
  if (decision.action() == GateAction::kPause) {
    pause_upgrader(api, upgrader, decision.reason);
    log_progress("paused " + upgrader.ref.describe(""));
  } else if (decision.action() == GateAction::kResume) {
    withdraw(api, upgrader, false);
    log_progress("resumed " + upgrader.ref.describe(""));
  } else if (decision.situation == Case::kStaysPaused) {
    if (upgrader.paused_reason != decision.reason) pause_upgrader(api, upgrader, decision.reason);
  } else if (verdict == Verdict::kPermit && idle && upgrader.is_marked()) {
    // Where the chart wants the pause and nobody else owns the field, letting go of it would resume.
    const bool sole_owner = upgrader.suspended && upgrader.owned_by_us && upgrader.other_owner.empty();
    if (!sole_owner || upgrader.paused_at) withdraw(api, upgrader, sole_owner);
  }
}

}  // namespace driftgate
