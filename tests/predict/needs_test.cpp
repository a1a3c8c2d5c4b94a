#include "predict/needs.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::predict {
namespace {

constexpr const char* kUpgraderUser = "system:serviceaccount:lab:upgrader";

Json rbac_object(const std::string& kind, const std::string& fields) {
  return yaml("{apiVersion: rbac.authorization.k8s.io/v1, kind: " + kind + ", metadata: {name: r, namespace: lab}, " +
              fields + "}");
}

std::string rule_on_secrets(const std::string& verb) {
  return "[{apiGroups: [''], resources: [secrets], verbs: [" + verb + "]}]";
}

/// One line on the deletion of a Secret, where the upgrade first turns the Role's verb from one to another.
/// `review` is what the server lists; empty where it could not be asked.
std::string traced_deletion(const std::string& from, const std::string& to, Need::Answer answer,
                            const std::string& review) {
  const Json role = rbac_object("Role", "rules: " + rule_on_secrets(from));
  const Json binding =
      rbac_object("RoleBinding", "roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: upgrader}]");
  Rights rights(kUpgraderUser);
  for (const Json& object : {role, binding}) rights.put(reference_to(object), object);
  if (!review.empty()) rights.learn_review("lab", yaml(review));
  std::vector<Need> needs = {{.object = reference_to(role), .answer = Need::Answer::kAllowed},
                             {.object = {"v1", "Secret", "lab", "old"},
                              .accesses = {{"delete", "", "secrets", "lab", "old"}},
                              .is_removal = true,
                              .answer = answer}};
  needs[0].leaves.emplace(rbac_object("Role", "rules: " + rule_on_secrets(to)));
  if (answer == Need::Answer::kDenied) needs[1].denied = needs[1].accesses;
  const NeedsOutcome outcome = trace_needs(needs, rights, false);
  if (outcome.denials.empty()) return outcome.doubtful.empty() ? "allowed" : "doubtful";
  return std::string(outcome.denials[0].proven ? "" : "maybe ") +
         (outcome.denials[0].revoked_by ? "revoked" : "denied");
}

}  // namespace

TEST_CASE("a rule allows what RBAC would") {
  const RbacAccess access{"get", "apps", "deployments/scale", "lab", "web"};
  CHECK(rbac_rule_allows(yaml("{verbs: ['*'], apiGroups: ['*'], resources: ['*']}"), access));
  CHECK(rbac_rule_allows(yaml("{verbs: [get], apiGroups: [apps], resources: ['*/scale'], resourceNames: [web]}"),
                         access));
  for (const char* rule :
       {"{verbs: [list], apiGroups: ['*'], resources: ['*']}", "{verbs: [get], apiGroups: [''], resources: ['*']}",
        "{verbs: [get], apiGroups: [apps], resources: [deployments]}", "{verbs: [get], nonResourceURLs: ['*']}",
        "{verbs: [get], apiGroups: [apps], resources: ['*'], resourceNames: ['*']}"}) {
    CAPTURE(rule);
    CHECK_FALSE(rbac_rule_allows(yaml(rule), access));
  }
}

TEST_CASE("a binding names an account directly, as a user or by its groups") {
  const auto names = [](const std::string& subject) {
    return binding_names_user(rbac_object("RoleBinding", "subjects: [" + subject + "]"), kUpgraderUser);
  };
  CHECK(names("{kind: User, name: 'system:serviceaccount:lab:upgrader'}"));
  CHECK(names("{kind: Group, name: 'system:serviceaccounts:lab'}"));
  CHECK_FALSE(names("{kind: Group, name: 'system:serviceaccounts:other'}"));
  CHECK_FALSE(names("{kind: ServiceAccount, name: upgrader, namespace: other}"));
}

TEST_CASE("a need is judged with the rights that the upgrade has left by then") {
  using enum Need::Answer;
  const std::string listed = "resourceRules: " + rule_on_secrets("delete");
  const std::string listed_twice = replace_all(listed, "}]", "}, " + rule_on_secrets("delete").substr(1));
  CHECK(traced_deletion("get", "delete", kDenied, "") == "allowed");
  CHECK(traced_deletion("get", "list", kDenied, "") == "denied");
  CHECK(traced_deletion("get", "list", kAllowed, "{}") == "allowed");
  CHECK(traced_deletion("delete", "get", kAllowed, listed) == "revoked");
  CHECK(traced_deletion("delete", "get", kAllowed, listed_twice) == "allowed");
  CHECK(traced_deletion("delete", "get", kAllowed, listed + "\nincomplete: true") == "maybe revoked");
  CHECK(traced_deletion("delete", "get", kAllowed, "") == "doubtful");
  CHECK(traced_deletion("get", "list", kOpen, "") == "doubtful");
}

}  // namespace driftgate::predict
