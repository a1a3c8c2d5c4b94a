#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::workloads {
namespace {

Text why_it_dangles(const Scenario& scenario, const Dangling& dangling) {
  if (dangling.comes_later) return "which the " + scenario.operation() + " makes only after this hook";
  if (dangling.exists_now) return "which the " + scenario.operation() + " removes";
  return dangling.is_old ? "which is missing already" : "which will not exist";
}

Text harm_of_dangling(const kube::Reference& reference) {
  if (reference.is_pull_secret) return "Images would be pulled without those credentials.";
  return is_admitted_with_pod(reference) ? "Its pods cannot be created." : "Its new pods cannot start.";
}

Draft dangling_finding(const Scenario& scenario, const Dangling& dangling) {
  const kube::Reference& reference = dangling.reference;
  const ReleaseObject& user = *dangling.user;
  Draft finding = rules::target_finding(scenario, kDanglingReference, user.ref, as_name(reference.path),
                                        reference.to.identity() + " " + reference.key);
  if (dangling.is_old || is_idle(user)) finding.action = Action::kWarn;
  const Text missed = (reference.key.empty() ? "" : "key " + as_name(reference.key) + " of ") +
                      as_name(reference.to.describe(user.ref.namespace_name));
  finding.summary = scenario.named(user.ref) + (dangling.is_old ? " names " : " would name ") + missed + ", " +
                    why_it_dangles(scenario, dangling);
  finding.detail = "At " + as_name(reference.path) + ". " +
                   (is_idle(user) ? "It runs no pods for now." : harm_of_dangling(reference));
  if (!dangling.near.empty()) finding.detail += " Did you mean " + as_name(dangling.near) + "?";
  finding.facts = {{"kind", as_name(reference.to.kind)},
                   {"name", as_name(reference.to.name)},
                   {"key", name_or_null(reference.key)},
                   {"suggestion", name_or_null(dangling.near)},
                   {"alreadyThere", dangling.is_old}};
  // What the chart owns is not to be made or edited by hand.
  if (!dangling.exists_now && !dangling.comes_later && reference.key.empty()) {
    finding.remedy.push_back(rules::way("Supply it", "create " + as_name(reference.to.describe(""))));
  }
  add_chart_remedy(scenario,
                   dangling.near.empty() ? "bring it in time, or stop naming it" : "name " + as_name(dangling.near),
                   finding);
  return finding;
}

}  // namespace

void find_unread_references(Inventory& inventory, const Admission& admission, Remarks& remarks) {
  const Scenario& scenario = inventory.scenario();
  for (const ReleaseObject& user : scenario.objects) {
    if (!will_run_pods(user) || is_idle(user)) continue;
    for (const kube::Reference& reference : kube::required_references(user.expected())) {
      const auto right = inventory.worlds().neighbours.missing_to_get(reference.to);
      // A change of variables alone never waits for a right.
      const bool is_variable = contains_any(reference.path, {"].env[", "].envFrom"});
      if (!right || is_variable || was_named_before(inventory, user, reference) ||
          (is_admitted_with_pod(reference) && admission.tried.contains(&user)))
        continue;
      remarks.blind_spots.push_back({std::string(kDanglingReference.name),
                                     user.ref,
                                     "makes " + scenario.named(user.ref) + " name " + scenario.named(reference.to),
                                     "whether that exists",
                                     {*right}});
    }
  }
}

void judge_references(Inventory& inventory, rules::Outcome& outcome) {
  const Scenario& scenario = inventory.scenario();
  for (const Dangling& dangling : find_dangling(inventory)) {
    if (!dangling.possible_maker) {
      outcome.findings.push_back(dangling_finding(scenario, dangling));
      continue;
    }
    if (dangling.is_old) continue;
    const std::string key = dangling.reference.key.empty() ? "" : "key " + dangling.reference.key + " of ";
    outcome.remarks.skipped.push_back(
        {"the reference of " + scenario.name_of(dangling.user->ref) + " to " + key +
             scenario.name_of(dangling.reference.to),
         "the upgrade does not bring it, but " + scenario.name_of(*dangling.possible_maker) + " may make it"});
  }
}

}  // namespace driftgate::checks::workloads
