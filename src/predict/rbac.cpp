#include "predict/rbac.hpp"

namespace driftgate::predict {
namespace {

bool rule_lists(const Json& rule, std::string_view field, const std::string& wanted) {
  return std::ranges::any_of(list_at(rule, {field}),
                             [&](const Json& entry) { return entry == "*" || entry == wanted; });
}

/// Each single right that a role's rules grant.
std::vector<RbacAccess> rights_granted_by(const Json& role, const std::string& namespace_name) {
  std::vector<RbacAccess> rights;
  for (const Json& rule : list_at(role, {"rules"})) {
    Strings names = strings_at(rule, {"resourceNames"});
    if (names.empty()) names.emplace_back();
    for (const std::string& verb : strings_at(rule, {"verbs"})) {
      for (const std::string& url : strings_at(rule, {"nonResourceURLs"}))
        rights.push_back({verb, "", url, namespace_name});
      for (const std::string& group : strings_at(rule, {"apiGroups"})) {
        for (const std::string& resource : strings_at(rule, {"resources"})) {
          for (const std::string& name : names) rights.push_back({verb, group, resource, namespace_name, name});
        }
      }
    }
  }
  return rights;
}

bool rbac_object_reaches(const Json& object, const std::string& namespace_name) {
  const std::string own = text_at(object, {"metadata", "namespace"});
  return own.empty() || own == namespace_name;
}

}  // namespace

bool rbac_rule_allows(const Json& rule, const RbacAccess& access) {
  if (!rule_lists(rule, "verbs", access.verb)) return false;
  if (!list_at(rule, {"nonResourceURLs"}).empty() || access.resource.starts_with('/')) {
    return access.group.empty() && (access.resource.starts_with('/') || access.resource == "*") &&
           std::ranges::any_of(strings_at(rule, {"nonResourceURLs"}),
                               [&](const std::string& url) { return glob_matches(url, access.resource); });
  }
  const size_t slash = access.resource.find('/');
  const Strings names = strings_at(rule, {"resourceNames"});
  return rule_lists(rule, "apiGroups", access.group) && (names.empty() || is_listed(access.name, names)) &&
         (rule_lists(rule, "resources", access.resource) ||
          (slash != std::string::npos && rule_lists(rule, "resources", "*" + access.resource.substr(slash))));
}

bool binding_names_user(const Json& binding, const std::string& user) {
  const ObjectRef account = account_of_user(user);
  return std::ranges::any_of(list_at(binding, {"subjects"}), [&](const Json& subject) {
    const std::string kind = text_at(subject, {"kind"});
    const std::string name = text_at(subject, {"name"});
    if (kind == "User") return name == user;
    if (kind == "Group" && name == "system:authenticated") return true;
    if (account.name.empty()) return false;
    if (kind == "Group")
      return is_one_of(name, {"system:serviceaccounts", "system:serviceaccounts:" + account.namespace_name});
    const std::string place = text_at(subject, {"namespace"});
    return name == account.name &&
           (place.empty() ? text_at(binding, {"metadata", "namespace"}) : place) == account.namespace_name;
  });
}

ObjectRef role_of_binding(const Json& binding) {
  const std::string kind = text_at(binding, {"roleRef", "kind"});
  return {std::string(kRbacApiGroup) + "/v1", kind, kind == "Role" ? text_at(binding, {"metadata", "namespace"}) : "",
          text_at(binding, {"roleRef", "name"})};
}

bool changes_grants(const Json& live, const Json& after) {
  return reference_to(live.is_null() ? after : live).group() == kRbacApiGroup &&
         (at(live, {"rules"}) != at(after, {"rules"}) || at(live, {"subjects"}) != at(after, {"subjects"}));
}

void Rights::put(const ObjectRef& ref, const Json& object) {
  if (object.is_null() || (ref.kind.ends_with("Binding") && !binding_names_user(object, user_))) {
    objects_.erase(ref.identity());
  } else {
    objects_[ref.identity()] = object;
  }
}

void Rights::learn_review(const std::string& namespace_name, const Json& status) {
  has_other_authorizer_ |= flag_at(status, {"incomplete"});
  std::vector<Json> rules = list_at(status, {"resourceRules"});
  for (const Json& rule : list_at(status, {"nonResourceRules"})) rules.push_back(rule);
  // The server lists a rule once for each binding that grants it, so what is left comes from other bindings.
  for (const Json* followed : bound_rules(namespace_name)) {
    if (const auto found = std::ranges::find(rules, *followed); found != rules.end()) rules.erase(found);
  }
  others_[namespace_name] = std::move(rules);
}

const Json& Rights::role_for(const Json& binding) const {
  static const Json unknown;
  const auto found = objects_.find(role_of_binding(binding).identity());
  return found == objects_.end() ? unknown : found->second;
}

std::vector<const Json*> Rights::bound_rules(const std::string& namespace_name) const {
  std::vector<const Json*> rules;
  for (const auto& [identity, object] : objects_) {
    if (!object.contains("roleRef") || !rbac_object_reaches(object, namespace_name)) continue;
    for (const Json& rule : list_at(role_for(object), {"rules"})) rules.push_back(&rule);
  }
  return rules;
}

bool Rights::allows(const RbacAccess& access) const {
  const auto allows_it = [&](const Json& rule) { return rbac_rule_allows(rule, access); };
  return std::ranges::any_of(bound_rules(access.namespace_name), [&](const Json* rule) { return allows_it(*rule); }) ||
         (knows(access.namespace_name) && std::ranges::any_of(others_.at(access.namespace_name), allows_it));
}

std::vector<RbacAccess> Rights::escalation(const Json& written, const std::string& request_name) const {
  const ObjectRef ref = reference_to(written);
  const bool binds = written.contains("roleRef");
  const ObjectRef role = binds ? role_of_binding(written) : ref;
  if (allows({binds ? "bind" : "escalate", std::string(kRbacApiGroup), lowercase(role.kind) + "s", ref.namespace_name,
              binds ? role.name : request_name})) {
    return {};
  }
  std::vector<RbacAccess> granted = rights_granted_by(binds ? role_for(written) : written, ref.namespace_name);
  // An aggregating role can gather any right.
  if (written.contains("aggregationRule")) granted.push_back({"*", "*", "*"});
  std::erase_if(granted, [&](const RbacAccess& access) { return allows(access); });
  return granted;
}

bool Rights::may_grant_unseen(const Json& object, const RbacAccess& access) const {
  if (!rbac_object_reaches(object, access.namespace_name)) return false;
  if (object.contains("roleRef")) return binding_names_user(object, user_) && role_for(object).is_null();
  const bool is_aggregated = contains(to_text(at(object, {"metadata", "labels"})), "aggregate-to");
  return (is_aggregated || !has_all_bindings_) &&
         std::ranges::any_of(list_at(object, {"rules"}),
                             [&](const Json& rule) { return rbac_rule_allows(rule, access); });
}

bool upgrade_changes_grants(const Scenario& scenario) {
  return std::ranges::any_of(
      scenario.objects, [](const ReleaseObject& object) { return changes_grants(object.live, object.expected()); });
}

}  // namespace driftgate::predict
