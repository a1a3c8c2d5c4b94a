#include "judge/rules.hpp"
#include "judge/wording.hpp"

namespace driftgate {
namespace {

constexpr const char* kWaitForFix = "wait for a chart version that passes";

void offer_ways_past(const Snapshot& snapshot, const Refusal& refusal, const std::string& fix, Finding& finding) {
  if (contains(refusal.reason, "cannot be imported")) {
    finding.remedy = {{"Give it to Helm", "", upgrade_command(snapshot, {"--take-ownership"}), "(Helm 3.17 or later)"}};
  } else if (!finding.object && snapshot.renders_with_new_defaults) {
    finding.remedy = {
        {"Use new defaults", "", upgrade_command(snapshot, {"--reset-then-reuse-values"}), "(this renders)"}};
  } else {
    offer_a_value(snapshot, "Fix it", fix, finding);
  }
  finding.remedy.push_back(way("Try it anyway", accept_command(snapshot, finding)));
}

/// Helm's errors name an object without its API version.
std::optional<ObjectRef> completed(const Snapshot& snapshot, std::optional<ObjectRef> ref) {
  for (const ReleaseObject& object : snapshot.objects) {
    if (ref && object.ref.kind == ref->kind) ref->api_version = object.ref.api_version;
  }
  return ref;
}

/// The hidden defaults that Helm's error names; else all that are new; else all.
std::string defaults_at_fault(const Snapshot& snapshot, const std::string& reason) {
  Strings named;
  Strings missing;
  Strings all;
  for (const StaleDefault& stale : snapshot.chart_facts.values.stale) {
    if (contains(reason, "." + stale.key)) named.push_back(stale.key);
    if (stale.kind == StaleDefault::Kind::kNew) missing.push_back(stale.key);
    all.push_back(stale.key);
  }
  if (!named.empty()) return join_some(named, 6);
  return join_some(missing.empty() ? all : missing, 6);
}

Finding render_failure(const Snapshot& snapshot, const Refusal& refusal) {
  Finding finding = target_finding(snapshot, Rule::kUpgradeFails, completed(snapshot, refusal.object), "");
  if (refusal.object) {
    finding.summary =
        "The upgrade would fail: " + name_of(snapshot, *refusal.object) + " exists and does not belong to the release";
    finding.detail = "Helm says: " + refusal.reason;
  } else {
    finding.summary = "The upgrade would fail: " + refusal.reason;
    finding.detail = "Helm cannot render " + snapshot.subject.target + ".";
    if (snapshot.renders_with_new_defaults) {
      finding.summary = "The upgrade would fail: --reuse-values hides the chart's default for " +
                        defaults_at_fault(snapshot, refusal.reason);
      finding.detail = "Helm says: " + refusal.reason;
    }
  }
  offer_ways_past(snapshot, refusal, kWaitForFix, finding);
  return finding;
}

Finding object_failure(const Snapshot& snapshot, const ReleaseObject& object, const Refusal& refusal) {
  Finding finding = target_finding(snapshot, Rule::kUpgradeFails, object.ref, refusal.path);
  finding.summary = "The upgrade would fail on " + name_of(snapshot, object.ref) + ": " + refusal.reason;
  Strings patched;
  for (const Patch& patch : find_patches(snapshot, object)) {
    if (patch.is_deletion()) continue;
    patched.push_back(trim(to_string(patch.change.path) + " " + when_and_who(snapshot, patch.author)));
  }
  if (!patched.empty() && !contains(refusal.reason, "cannot be imported")) {
    finding.detail = "A patch may be the cause; the object has: " + join_some(patched, 4) + ".";
  }
  offer_ways_past(snapshot, refusal, patched.empty() ? kWaitForFix : "have the chart agree with the patch", finding);
  return finding;
}

}  // namespace

void judge_failures(const Snapshot& snapshot, Findings& findings) {
  if (!snapshot.flags_refusal.empty()) {
    Finding finding = target_finding(snapshot, Rule::kUpgradeFails, std::nullopt, "", snapshot.flags_refusal);
    finding.summary = "The upgrade would fail: " + snapshot.flags_refusal;
    finding.remedy = {way("Fix it", "correct the flags of the upgrade"),
                      way("Try it anyway", accept_command(snapshot, finding))};
    findings.push_back(std::move(finding));
  }
  if (snapshot.render_refusal) findings.push_back(render_failure(snapshot, *snapshot.render_refusal));
  for (const ReleaseObject& object : snapshot.objects) {
    if (object.upgrade && object.upgrade->refusal) {
      findings.push_back(object_failure(snapshot, object, *object.upgrade->refusal));
    } else if (object.rollback && object.rollback->refusal) {
      Refusal refusal = *object.rollback->refusal;
      refusal.reason = "in the rollback before it, " + refusal.reason;
      findings.push_back(object_failure(snapshot, object, refusal));
    }
  }
}

}  // namespace driftgate
