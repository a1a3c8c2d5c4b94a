#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "inspect/commands.hpp"
#include "inspect/wording.hpp"

namespace driftgate {
namespace {

std::string why_it_dangles(const Dangling& dangling) {
  if (dangling.comes_later) return "which the upgrade makes only after this hook";
  if (dangling.exists_now) return "which the upgrade removes";
  return dangling.is_old ? "which is missing already" : "which will not exist";
}

std::string harm_of_dangling(const Reference& reference) {
  if (reference.is_pull_secret) return "Images would be pulled without those credentials.";
  return is_one_of(reference.to.kind, {"ServiceAccount", "PriorityClass"}) ? "Its pods cannot be created."
                                                                           : "Its new pods cannot start.";
}

Finding dangling_finding(const Scenario& scenario, const Dangling& dangling) {
  const Reference& reference = dangling.reference;
  const ReleaseObject& user = *dangling.user;
  Finding finding = target_finding(scenario, kDanglingReference, user.ref, reference.path,
                                   reference.to.identity() + " " + reference.key);
  const bool is_idle = at(user.expected(), {"spec", "replicas"}) == 0 || flag_at(user.target, {"spec", "suspend"});
  if (dangling.is_old || is_idle) finding.action = Action::kWarn;
  const std::string missed =
      (reference.key.empty() ? "" : "key " + reference.key + " of ") + reference.to.describe(user.ref.namespace_name);
  finding.summary = scenario.name_of(user.ref) + (dangling.is_old ? " names " : " would name ") + missed + ", " +
                    why_it_dangles(dangling);
  finding.detail = "At " + reference.path + ". " + (is_idle ? "It runs no pods for now." : harm_of_dangling(reference));
  if (!dangling.near.empty()) finding.detail += " Did you mean " + dangling.near + "?";
  finding.facts = {{"kind", reference.to.kind},
                   {"name", reference.to.name},
                   {"key", text_or_null(reference.key)},
                   {"suggestion", text_or_null(dangling.near)},
                   {"alreadyThere", dangling.is_old}};
  // What the chart owns is not to be made or edited by hand.
  if (!dangling.exists_now && !dangling.comes_later && reference.key.empty()) {
    finding.remedy.push_back(way("Supply it", "create " + reference.to.describe("")));
  }
  add_chart_remedy(scenario, dangling.near.empty() ? "bring it in time, or stop naming it" : "name " + dangling.near,
                   finding);
  return finding;
}

}  // namespace

void judge_references(Inventory& inventory, Outcome& outcome) {
  const Scenario& scenario = inventory.scenario();
  for (const Dangling& dangling : find_dangling(inventory)) {
    if (!dangling.possible_maker) {
      outcome.findings.push_back(dangling_finding(scenario, dangling));
      continue;
    }
    const std::string key = dangling.reference.key.empty() ? "" : "key " + dangling.reference.key + " of ";
    outcome.remarks.skipped.push_back(
        {"the reference of " + scenario.name_of(dangling.user->ref) + " to " + key +
             scenario.name_of(dangling.reference.to),
         "the upgrade does not bring it, but " + scenario.name_of(*dangling.possible_maker) + " may make it"});
  }
}

}  // namespace driftgate
