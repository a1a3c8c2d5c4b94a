#include "judge/rules.hpp"
#include "judge/wording.hpp"
#include "model/rbac.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostRightsInFacts = 50;

std::string list_of_rights(const std::vector<RbacAccess>& rights) {
  Strings texts;
  for (const RbacAccess& access : rights) texts.push_back(to_string(access));
  return join_some(texts, 5);
}

Json rights_as_facts(const ObjectRef& account, const std::vector<RbacAccess>& rights) {
  Json listed = Json::array();
  for (const RbacAccess& access : rights) {
    if (listed.size() == kMostRightsInFacts) break;
    listed.push_back({{"verb", access.verb},
                      {"group", access.group},
                      {"resource", access.resource},
                      {"namespace", access.namespace_name},
                      {"name", access.name}});
  }
  return {{"account", user_of_account(account)}, {"rights", std::move(listed)}};
}

/// A role of its own, since an edit of the chart's would be a patch. The rights are all over one object.
Commands grant_command(const Snapshot& snapshot, const Denial& denial, const std::string& id) {
  const RbacAccess& first = denial.missing.front();
  std::set<std::string> verbs;
  bool by_name = !denial.object.name.starts_with("sh.helm.release.");
  for (const RbacAccess& access : denial.missing) {
    verbs.insert(access.verb);
    by_name &= !access.name.empty();
  }
  const ObjectRef& account = snapshot.preflight.upgrader_account;
  const std::string kind = first.namespace_name.empty() ? "clusterrole" : "role";
  const std::string name = "upgrader-" + id;
  const Strings flags =
      (first.namespace_name.empty() ? Strings() : Strings{"-n", first.namespace_name}) + snapshot.subject.sign_in_flags;
  const Strings role = {"kubectl", "create", kind, name, "--verb", join({verbs.begin(), verbs.end()}, ",")};
  const std::string resource = first.resource + (first.group.empty() ? "" : "." + first.group);
  return {
      {role + Strings{"--resource", resource} + (by_name ? Strings{"--resource-name", first.name} : Strings()) + flags},
      {Strings{"kubectl", "create", kind + "binding", name, "--" + kind, name} +
       Strings{"--serviceaccount", account.namespace_name + ":" + account.name} + flags}};
}

Finding denial_finding(const Snapshot& snapshot, const Denial& denial) {
  const ObjectRef& account = snapshot.preflight.upgrader_account;
  Finding finding = target_finding(snapshot, Rule::kUpgraderForbidden, denial.object, "");
  if (!denial.fails_upgrade || !denial.proven) finding.action = Action::kWarn;
  finding.summary = "The upgrader may not " + denial.verb + " " + name_of(snapshot, denial.object) +
                    (denial.fails_upgrade ? ", so the upgrade would fail" : ", so the upgrade would leave it behind");
  finding.detail = name_of(snapshot, account) +
                   (denial.escalates ? " would grant rights that it does not hold" : " lacks") +
                   (denial.missing.empty() ? "" : ": " + list_of_rights(denial.missing)) + ".";
  if (denial.revoked_by)
    finding.detail += " It has that now, but the upgrade changes " + name_of(snapshot, *denial.revoked_by) + " first.";
  if (!denial.proven) finding.detail += " An authorizer other than RBAC may still allow it.";
  finding.facts = rights_as_facts(account, denial.missing);
  if (!denial.escalates && !denial.missing.empty())
    finding.remedy.push_back(way("Grant it", grant_command(snapshot, denial, finding.id)));
  finding.remedy.push_back(way("Upgrade by hand", upgrade_command(snapshot)));
  if (finding.action == Action::kHold)
    finding.remedy.push_back(way("Try it anyway", accept_command(snapshot, finding)));
  return finding;
}

Finding own_loss_finding(const Snapshot& snapshot, const OwnAccessLoss& loss) {
  Finding finding = target_finding(snapshot, Rule::kOwnAccessLost, loss.account, "");
  finding.summary =
      std::string(loss.deletes_account ? "The upgrade would delete " : "The upgrade would take rights from ") +
      name_of(snapshot, loss.account) + ", which driftgate runs on";
  if (!loss.deletes_account) {
    finding.detail = "It loses: " + list_of_rights(loss.rights) +
                     (loss.proven ? ". " : ", unless something that could not be seen grants that too. ");
  }
  finding.detail += "After that driftgate may be unable to check this release, or to pause and resume its upgrader.";
  finding.facts = rights_as_facts(loss.account, loss.rights);
  finding.remedy = {way("Fix it", loss.deletes_account
                                      ? "after the upgrade, move driftgate to the upgrader's new account"
                                      : "grant those rights in a Role that the chart does not own")};
  return finding;
}

}  // namespace

void judge_rights(const Snapshot& snapshot, Findings& findings) {
  for (const Denial& denial : snapshot.preflight.denials) findings.push_back(denial_finding(snapshot, denial));
  if (snapshot.preflight.own_loss) findings.push_back(own_loss_finding(snapshot, *snapshot.preflight.own_loss));
}

}  // namespace driftgate
