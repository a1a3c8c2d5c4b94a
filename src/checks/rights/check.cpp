#include "checks/rights/check.hpp"

#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::rights {
namespace {

constexpr size_t kMostRightsInFacts = 50;

Text list_of_rights(const std::vector<RbacAccess>& rights) {
  return some_names(mapped(rights, [&](const RbacAccess& access) { return to_string(access); }), 5);
}

Json rights_as_facts(const ObjectRef& account, const std::vector<RbacAccess>& rights) {
  Json listed = Json::array();
  for (const RbacAccess& access : rights) {
    if (listed.size() == kMostRightsInFacts) break;
    listed.push_back({{"verb", as_name(access.verb)},
                      {"group", as_name(access.group)},
                      {"resource", as_name(access.resource)},
                      {"namespace", as_name(access.namespace_name)},
                      {"name", as_name(access.name)}});
  }
  return {{"account", as_name(user_of_account(account))}, {"rights", std::move(listed)}};
}

/// A role of its own, since an edit of the chart's would be a patch. The rights are all over one object.
Commands grant_command(const Scenario& scenario, const Denial& denial, const std::string& id) {
  const RbacAccess& first = denial.missing.front();
  std::set<std::string> verbs;
  bool by_name = !denial.object.name.starts_with("sh.helm.release.");
  for (const RbacAccess& access : denial.missing) {
    verbs.insert(access.verb);
    by_name &= !access.name.empty();
  }
  const ObjectRef& account = scenario.upgrader_account;
  const std::string kind = first.namespace_name.empty() ? "clusterrole" : "role";
  const std::string name = "upgrader-" + id;
  const Strings flags = (first.namespace_name.empty() ? Strings() : Strings{"-n", first.namespace_name}) +
                        scenario.subject.words.sign_in_flags;
  const Strings role = {"kubectl", "create", kind, name, "--verb", join({verbs.begin(), verbs.end()}, ",")};
  const std::string resource = first.resource + (first.group.empty() ? "" : "." + first.group);
  return {
      {role + Strings{"--resource", resource} + (by_name ? Strings{"--resource-name", first.name} : Strings()) + flags},
      {Strings{"kubectl", "create", kind + "binding", name, "--" + kind, name} +
       Strings{"--serviceaccount", account.namespace_name + ":" + account.name} + flags}};
}

Draft denial_finding(const Scenario& scenario, const Denial& denial) {
  const ObjectRef& account = scenario.upgrader_account;
  Draft finding = rules::target_finding(scenario, kUpgraderForbidden, denial.object, "");
  if (!denial.fails_upgrade || !denial.proven) finding.action = Action::kWarn;
  finding.summary = "The upgrader may not " + as_own(denial.verb) + " " + scenario.named(denial.object) + ", so the " +
                    scenario.operation() + " would " + (denial.fails_upgrade ? "fail" : "leave it behind");
  finding.detail = scenario.named(account) +
                   (denial.escalates ? " would grant rights that it does not hold" : " lacks") +
                   (denial.missing.empty() ? "" : ": " + list_of_rights(denial.missing)) + ".";
  if (denial.revoked_by)
    finding.detail += " It has that now, but the " + scenario.operation() + " changes " +
                      scenario.named(*denial.revoked_by) + " first.";
  if (!denial.proven) finding.detail += " An authorizer other than RBAC may still allow it.";
  finding.facts = rights_as_facts(account, denial.missing);
  if (!denial.escalates && !denial.missing.empty())
    finding.remedy.push_back(rules::way("Grant it", grant_command(scenario, denial, finding.id)));
  finding.remedy.push_back(rules::way("Upgrade by hand", rules::upgrade_command(scenario)));
  if (finding.action == Action::kHold)
    finding.remedy.push_back(rules::way("Try it anyway", rules::accept_command(scenario, finding)));
  return finding;
}

Draft own_loss_finding(const Scenario& scenario, const OwnAccessLoss& loss) {
  Draft finding = rules::target_finding(scenario, kOwnAccessLost, loss.account, "");
  finding.summary = "The " + scenario.operation() + " would " +
                    (loss.deletes_account ? "delete " : "take rights from ") + scenario.named(loss.account) +
                    ", which driftgate runs on";
  if (!loss.deletes_account) {
    finding.detail = "It loses: " + list_of_rights(loss.rights) +
                     (loss.proven ? ". " : ", unless something that could not be seen grants that too. ");
  }
  finding.detail += "After that driftgate may be unable to check this release, or to pause and resume its upgrader.";
  finding.facts = rights_as_facts(loss.account, loss.rights);
  finding.remedy = {rules::way("Fix it", loss.deletes_account
                                             ? "after the upgrade, move driftgate to the upgrader's new account"
                                             : "grant those rights in a Role that the chart does not own")};
  return finding;
}

void judge_rights(const rules::Context& context, const std::optional<OwnAccessLoss>& loss, rules::Outcome& outcome) {
  for (const Denial& denial : context.scenario.denials)
    outcome.findings.push_back(denial_finding(context.scenario, denial));
  if (loss) outcome.findings.push_back(own_loss_finding(context.scenario, *loss));
}

}  // namespace

rules::Check rights_check() { return rules::make_check(gather_own_loss, judge_rights); }

}  // namespace driftgate::checks::rights
