#pragma once

#include <set>

#include "kube/client.hpp"
#include "predict/rbac.hpp"

namespace driftgate::predict {

/// Asks the server about one user: as that user where the caller is or may impersonate it, else by access reviews.
class AccountProbe {
 public:
  AccountProbe(kube::ApiClient& api, const std::string& caller, std::string user);

  const std::string& user() const { return user_; }
  bool is_caller() const { return as_user_ == &api_; }
  bool can_ask() const { return as_user_ != nullptr || may_review_; }
  /// Null where the caller cannot act as the user.
  kube::ApiClient* as_user() { return as_user_; }

  /// Nothing where the server does not say.
  std::vector<std::optional<bool>> may(const std::vector<RbacAccess>& accesses);

  /// The rights that the release's live roles and bindings give. Sends nothing.
  Rights rights_from_release(const Scenario& scenario) const;
  /// With all else that can be learnt of the user's rights in the namespaces that the release is in.
  const Rights& all_rights(const Scenario& scenario);

 private:
  Rights learn_rights(const Scenario& scenario, const std::set<std::string>& namespaces);
  void add_outside_bindings(const Scenario& scenario, Rights& rights);
  void add_outside_roles(const Scenario& scenario, Rights& rights);

  kube::ApiClient& api_;
  std::string user_;
  std::unique_ptr<kube::ApiClient> impersonating_;
  kube::ApiClient* as_user_ = nullptr;
  bool may_review_ = false;
  std::map<Strings, Rights> learnt_;  ///< By what the questions depended on.
};

/// The users that one release's plan asks about, each probed once.
class Accounts {
 public:
  explicit Accounts(kube::ApiClient& api) : api_(api) {}

  /// The user that driftgate is signed in as.
  const std::string& caller();
  AccountProbe& probe(const std::string& user) { return probes_.try_emplace(user, api_, caller(), user).first->second; }

 private:
  kube::ApiClient& api_;
  std::string caller_;
  std::map<std::string, AccountProbe> probes_;
};

}  // namespace driftgate::predict
