#include "rules/blind_spots.hpp"

#include "base/encoding.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate::rules {
namespace {

/// Rights that differ only in their resource, and so fit one `kubectl create role`.
struct Grant {
  RbacAccess access;
  Strings resources;

  std::string text() const {
    return access.verb + " " + join(resources, ", ") + (access.name.empty() ? "" : " " + access.name) +
           (access.namespace_name.empty() ? " in the cluster" : " in the namespace " + access.namespace_name);
  }
};

std::vector<Grant> grants_for(const std::vector<RbacAccess>& missing) {
  std::vector<Grant> grants;
  for (const RbacAccess& access : missing) {
    const RbacAccess shared{.verb = access.verb, .namespace_name = access.namespace_name, .name = access.name};
    auto grant = std::ranges::find(grants, shared, &Grant::access);
    if (grant == grants.end()) grant = grants.insert(grant, {shared});
    const std::string resource = access.resource + (access.group.empty() ? "" : "." + access.group);
    if (!is_listed(resource, grant->resources)) grant->resources.push_back(resource);
  }
  return grants;
}

/// Someone else runs these, so they name the cluster's context and leave out the user's own credentials.
Commands grant_commands(const Subject& subject, const Grant& grant, const std::string& user) {
  const RbacAccess& access = grant.access;
  const std::string kind = access.namespace_name.empty() ? "clusterrole" : "role";
  const std::string name = "driftgate-" + access.verb + "-" + sha256_hex(user + grant.text()).substr(0, 8);
  Strings where = access.namespace_name.empty() ? Strings() : Strings{"-n", access.namespace_name};
  if (const auto flag = std::ranges::find(subject.words.sign_in_flags, "--context");
      flag != subject.words.sign_in_flags.end())
    where.insert(where.end(), flag, flag + 2);
  Strings role = {"kubectl", "create", kind, name, "--verb", access.verb, "--resource", join(grant.resources, ",")};
  if (!access.name.empty()) append(role, {"--resource-name", access.name});
  const ObjectRef account = account_of_user(user);
  const Strings holder = account.name.empty()
                             ? Strings{"--user", user}
                             : Strings{"--serviceaccount", account.namespace_name + ":" + account.name};
  return {{role + where}, {Strings{"kubectl", "create", kind + "binding", name, "--" + kind, name} + holder + where}};
}

}  // namespace

Draft blind_spot_finding(const Context& context, const BlindSpot& spot, const std::string& user) {
  const Scenario& scenario = context.scenario;
  Draft finding = target_finding(scenario, kBlindSpot, spot.object, as_own(spot.rule), spot.change.raw());
  finding.summary = "The " + scenario.operation() + " " + spot.change + ", and driftgate cannot tell " + spot.question;
  const std::vector<Grant> grants = grants_for(spot.missing);
  const Texts rights = as_names(mapped(grants, &Grant::text));
  finding.facts = {{"unchecked", as_own(spot.rule)}, {"missingRights", rights}};
  if (grants.empty() && spot.obstacle.empty()) {
    finding.detail = "No further right would settle that.";
    finding.remedy = {way("Check it", "look into that by hand")};
  } else if (grants.empty()) {
    finding.detail = "The server says: " + as_message(spot.obstacle);
    finding.remedy = {way("Fix it", "mend what the server names, and try again")};
  } else {
    finding.detail = as_name(user) + " has no right to " + join_texts(rights, ", or to ") + ".";
    Commands commands;
    for (const Grant& grant : grants) append(commands, grant_commands(scenario.subject, grant, user));
    finding.remedy = {way("Grant it", "as an admin:", commands)};
  }
  append(finding.remedy, {policy_remedy(finding), way("Go ahead unchecked", accept_command(scenario, finding))});

  // Where the policy lets the harm itself pass, not seeing it does not matter.
  const PolicyRule* rule = context.policy.rule_for({.rule = {spot.rule}, .object = spot.object});
  if (rule != nullptr && rule->action > Action::kUnknown) {
    finding.action = rule->action;
    finding.policy_reason = rule->reason.empty() ? "the policy does not hold for " + spot.rule : rule->reason;
  }
  return finding;
}

}  // namespace driftgate::rules
