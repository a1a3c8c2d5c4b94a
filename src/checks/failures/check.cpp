#include "checks/failures/check.hpp"

#include "predict/hooks.hpp"
#include "predict/patches.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate {
namespace {

constexpr const char* kWaitForFix = "wait for a chart version that passes";

void offer_ways_past(const Scenario& scenario, const Refusal& refusal, const std::string& fix, Finding& finding) {
  if (refusal.is_about_ownership) {
    finding.remedy = {{"Give it to Helm", "",
                       upgrade_command(scenario, [](UpgradeFlags& flags) { flags.take_ownership = true; }),
                       "(Helm 3.17 or later)"}};
  } else if (contains(refusal.reason, "namespaces \"" + scenario.subject.namespace_name + "\" not found")) {
    finding.remedy = {way("Make the namespace", upgrade_command(scenario, nullptr, {"--create-namespace"}))};
  } else {
    offer_a_value(scenario, "Fix it", fix, finding);
  }
  finding.remedy.push_back(way("Try it anyway", accept_command(scenario, finding)));
}

/// Helm's errors name an object without its API version.
std::optional<ObjectRef> completed(const Scenario& scenario, std::optional<ObjectRef> ref) {
  for (const ReleaseObject& object : scenario.objects) {
    if (ref && object.ref.kind == ref->kind) ref->api_version = object.ref.api_version;
  }
  return ref;
}

Finding render_failure(const Scenario& scenario, const Redactor& redactor) {
  Refusal refusal = *scenario.render_refusal;
  Finding finding = target_finding(scenario, kUpgradeFails, completed(scenario, refusal.object), "");
  refusal.reason = finding.quote_error(refusal.reason, redactor);
  if (refusal.object) {
    finding.summary =
        "The upgrade would fail: " + scenario.name_of(*refusal.object) + " exists and does not belong to the release";
    finding.detail = "Helm says: " + refusal.reason;
  } else {
    finding.summary = "The upgrade would fail: " + refusal.reason;
    finding.detail = "Helm cannot render " + scenario.subject.target + ".";
  }
  offer_ways_past(scenario, refusal, kWaitForFix, finding);
  return finding;
}

Finding object_failure(const Context& context, const ReleaseObject& object, const Refusal& refusal) {
  const Scenario& scenario = context.scenario;
  Finding finding = target_finding(scenario, kUpgradeFails, object.ref, refusal.path);
  finding.summary = "The upgrade would fail on " + scenario.name_of(object.ref) + ": " +
                    finding.quote(refusal.reason, context.redactor.by_origin(refusal.reason, Reader::kAnyone));
  Strings patched;
  for (const Patch& patch : find_patches(scenario, object)) {
    if (patch.is_deletion()) continue;
    patched.push_back(trim(quote_path(context.redactor, object, patch.change.path, finding) + " " +
                           when_and_who(scenario, patch.author)));
  }
  if (!patched.empty() && !refusal.is_about_ownership) {
    finding.detail = "A patch may be the cause; the object has: " + join_some(patched, 4) + ".";
  }
  if (const ReleaseObject* hook =
          object.hook ? nullptr : hook_that_mentions(scenario, true, {"delete", object.ref.name})) {
    finding.detail = trim(finding.detail + " The pre-upgrade hook " + scenario.name_of(hook->ref) +
                          " may deal with it, by deleting it first. What a hook does is not predicted.");
  }
  offer_ways_past(scenario, refusal, patched.empty() ? kWaitForFix : "have the chart agree with the patch", finding);
  return finding;
}

void judge_failures(const Context& context, const Quotas& quotas, Outcome& outcome) {
  const Scenario& scenario = context.scenario;
  Findings& findings = outcome.findings;
  if (!scenario.flags_refusal.empty()) {
    Finding finding = target_finding(scenario, kUpgradeFails, std::nullopt, "", scenario.flags_refusal);
    finding.summary = "The upgrade would fail: " + scenario.flags_refusal;
    finding.remedy = {
        way("Fix it", scenario.subject.upgrader ? "correct the flags of the upgrade; if it runs another Helm than the "
                                                  "report says, annotate the CronJob with driftgate/helm-version"
                                                : "correct the flags of the upgrade"),
        way("Try it anyway", accept_command(scenario, finding))};
    findings.push_back(std::move(finding));
  }
  if (scenario.render_refusal) findings.push_back(render_failure(scenario, context.redactor));
  for (const ReleaseObject& object : scenario.objects) {
    if (object.upgrade && object.upgrade->refusal) {
      findings.push_back(object_failure(context, object, *object.upgrade->refusal));
    } else if (object.rollback && object.rollback->refusal) {
      Refusal refusal = *object.rollback->refusal;
      refusal.reason = "in the rollback before it, " + refusal.reason;
      findings.push_back(object_failure(context, object, refusal));
    }
  }
  judge_sums(scenario, quotas, findings);
}

}  // namespace

Check failures_check() { return make_check({kUpgradeFails}, gather_quotas, judge_failures); }

}  // namespace driftgate
