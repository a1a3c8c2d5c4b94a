#pragma once

#include "model/scenario.hpp"

// The server can say what an account may do now. What it may do halfway through an upgrade is worked out here.
namespace driftgate::predict {

inline constexpr std::string_view kRbacApiGroup = "rbac.authorization.k8s.io";

bool rbac_rule_allows(const Json& rule, const RbacAccess& access);
bool binding_names_user(const Json& binding, const std::string& user);
ObjectRef role_of_binding(const Json& binding);
/// Whether the upgrade changes what this role or binding grants.
bool changes_grants(const Json& live, const Json& after);

/// One user's rights: those from roles and bindings that can be followed, and the rest as the server listed them.
class Rights {
 public:
  explicit Rights(std::string user) : user_(std::move(user)) {}

  /// Adds or replaces a role or a binding; null removes it.
  void put(const ObjectRef& ref, const Json& object);
  /// Takes the status of a SelfSubjectRulesReview, made while the objects put so far were live.
  /// The empty namespace stands for the whole cluster.
  void learn_review(const std::string& namespace_name, const Json& status);
  /// There may be bindings to the followed roles that were not put.
  void doubt_bindings() { has_all_bindings_ = false; }

  bool allows(const RbacAccess& access) const;
  /// Whether all of RBAC's rules for that namespace are known.
  bool knows(const std::string& namespace_name) const { return others_.contains(namespace_name); }
  bool has_other_authorizer() const { return has_other_authorizer_; }
  /// What writing this role or binding would grant beyond the user's own rights, which RBAC refuses.
  /// `request_name` is empty for a POST.
  std::vector<RbacAccess> escalation(const Json& written, const std::string& request_name) const;
  /// Whether this changed object may grant the access by a way that cannot be followed.
  bool may_grant_unseen(const Json& object, const RbacAccess& access) const;

 private:
  const Json& role_for(const Json& binding) const;
  std::vector<const Json*> bound_rules(const std::string& namespace_name) const;

  std::string user_;
  std::map<std::string, Json> objects_;
  std::map<std::string, std::vector<Json>> others_;
  bool has_all_bindings_ = true;
  bool has_other_authorizer_ = false;
};

bool upgrade_changes_grants(const Scenario& scenario);

}  // namespace driftgate::predict
