#include "checks/workloads/check.hpp"
#include "predict/rbac.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"
#include "world/workloads.hpp"

namespace driftgate::checks::workloads {
namespace {

/// The user as whom a workload's pods sign in.
std::string user_of(const Json& workload) {
  const std::string account = text_at(pod_template(workload), {"spec", "serviceAccountName"});
  return "system:serviceaccount:" + reference_to(workload).namespace_name + ":" +
         (account.empty() ? "default" : account);
}

/// A rule of a role, where a binding makes it count. A role from outside the release stands whole.
struct BoundRule {
  std::string namespace_name;
  const Json* rule = nullptr;
  std::string role;
};

std::vector<BoundRule> rules_of(const Scenario& scenario, const world::World& world, const std::string& user) {
  std::vector<BoundRule> bound;
  for (const Json* binding : world.own()) {
    if (!binding->contains("roleRef") || !predict::binding_names_user(*binding, user)) continue;
    const std::string place = text_at(*binding, {"metadata", "namespace"});
    const ObjectRef role = predict::role_of_binding(*binding);
    if (scenario.find(role) == nullptr) {
      bound.push_back({place, nullptr, scenario.name_of(role)});
      continue;
    }
    for (const Json& rule : list_at(*world.find(role), {"rules"})) bound.push_back({place, &rule});
  }
  return bound;
}

/// "list secrets", or the name of a role.
std::set<std::string> lost_rights(const std::vector<BoundRule>& now, const std::vector<BoundRule>& after) {
  std::set<std::string> lost;
  for (const BoundRule& old : now) {
    const auto keeps = [&](const std::function<bool(const BoundRule&)>& grants) {
      return std::ranges::any_of(after, [&](const BoundRule& next) {
        return is_one_of(next.namespace_name, {"", old.namespace_name}) && grants(next);
      });
    };
    if (keeps([&](const BoundRule& next) {
          return next.role == old.role && (old.rule == nullptr || *next.rule == *old.rule);
        }))
      continue;
    if (old.rule == nullptr) {
      lost.insert(old.role);
      continue;
    }
    const Strings names = strings_at(*old.rule, {"resourceNames"});
    for (const std::string& group : strings_at(*old.rule, {"apiGroups"})) {
      for (const std::string& resource : strings_at(*old.rule, {"resources"})) {
        for (const std::string& verb : strings_at(*old.rule, {"verbs"})) {
          const RbacAccess access{verb, group, resource, old.namespace_name, names.empty() ? "" : names.front()};
          if (!keeps([&](const BoundRule& next) {
                return next.rule != nullptr && predict::rbac_rule_allows(*next.rule, access);
              }))
            lost.insert(verb + " " + resource);
        }
      }
    }
  }
  return lost;
}

}  // namespace

void judge_lost_rights(const world::Worlds& worlds, Drafts& findings) {
  const Scenario& scenario = worlds.scenario;
  std::set<std::string> told;
  for (const ReleaseObject& object : scenario.objects) {
    const Json& later = world::version_after(object);
    if (object.hook || !world::is_lasting(object.live) || later.is_null() || is_idle(object) ||
        !told.insert(user_of(object.live) + " " + user_of(later)).second)
      continue;
    const std::set<std::string> lost = lost_rights(rules_of(scenario, worlds.now, user_of(object.live)),
                                                   rules_of(scenario, worlds.after, user_of(later)));
    if (lost.empty()) continue;
    Draft finding = rules::target_finding(scenario, kRightsLost, object.ref, "");
    finding.summary = scenario.named(object.ref) + " would lose rights: " + some_names({lost.begin(), lost.end()}, 3);
    finding.detail = "The release's roles and bindings give them to its account now, and would no longer.";
    finding.cause = "Some workloads would lose rights";
    finding.remedy = {rules::way("Check it", "see that the new version does not need them")};
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::workloads
