#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::workloads {
namespace {

Text path_of_scope_change(const ScopeChange& change) {
  if (change.kind == ScopeChange::Kind::kNewSelectors) return "webhooks[name=" + as_name(change.webhook) + "]";
  return labels_path(change.object);
}

void word_scope_change(const Scenario& scenario, const ScopeChange& change, Draft& finding) {
  using Kind = ScopeChange::Kind;
  const Text webhook = "Webhook " + as_name(change.webhook);
  const Text subject = (change.object.kind == "Namespace" ? "" : "the pods of ") + scenario.named(change.object);
  const Text labels = join_texts(as_names(change.labels), " and ");
  finding.detail = "It is in " + as_name(change.configuration.describe("")) + ".";
  if (change.kind == Kind::kNewSelectors) {
    finding.summary = "The " + scenario.operation() + " changes the selectors of webhook " + as_name(change.webhook);
    if (!change.leaving.empty()) finding.detail += " It stops applying to " + some_names(change.leaving, 8) + ".";
    if (!change.entering.empty()) finding.detail += " It starts applying to " + some_names(change.entering, 8) + ".";
  } else if (change.kind == Kind::kOutAlready) {
    finding.summary =
        webhook + " does not apply to " + subject + ", now or after, because of the chart's label " + labels;
  } else {
    const char* verb = change.kind == Kind::kStarts  ? " would start"
                       : change.kind == Kind::kStops ? " would stop"
                                                     : " may stop";
    finding.summary = webhook + verb + " applying to " + subject + ": the " + scenario.operation() + " " + labels;
    if (change.kind == Kind::kMayStop)
      finding.detail += " Whether it applies now depends on its objectSelector or matchConditions.";
  }
  if (change.kind == Kind::kNewSelectors || change.kind == Kind::kStarts) {
    finding.remedy = {rules::way("Check it", "make sure that this scope is meant")};
  } else {
    add_chart_remedy(scenario,
                     change.kind == Kind::kOutAlready ? "drop that label, if the webhook is wanted there"
                                                      : "leave those labels as they are",
                     finding);
  }
}

}  // namespace

const char* labels_path(const ObjectRef& object) {
  if (object.kind == "Namespace" || object.kind == "Pod") return "metadata.labels";
  return object.kind == "CronJob" ? "spec.jobTemplate.spec.template.metadata.labels" : "spec.template.metadata.labels";
}

void judge_webhook_scopes(Inventory& inventory, Drafts& findings) {
  const Scenario& scenario = inventory.scenario();
  for (const ScopeChange& change : find_scope_changes(inventory)) {
    Draft finding = rules::target_finding(scenario, kWebhookScopeChanges, change.object, path_of_scope_change(change),
                                          change.configuration.identity() + " " + change.webhook);
    if (change.kind != ScopeChange::Kind::kStops) finding.action = Action::kWarn;
    word_scope_change(scenario, change, finding);
    constexpr std::array kNames = {"stops", "may-stop", "starts", "out-already", "new-selectors"};
    finding.facts = {{"webhook", as_name(change.webhook)},
                     {"configuration", as_name(change.configuration.name)},
                     {"change", as_own(kNames.at(static_cast<size_t>(change.kind)))}};
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::workloads
