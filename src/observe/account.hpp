#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/rbac.hpp"
#include "model/snapshot.hpp"
#include "observe/cluster.hpp"

namespace driftgate {

/// The ServiceAccount that an upgrader's helm signs in as; else why that is not known.
struct UpgraderIdentity {
  ObjectRef account;
  std::string doubt;
};
UpgraderIdentity identity_of_upgrader(const Json& cron_job, const std::vector<ReleaseObject>& objects);

/// The user that driftgate is signed in as.
std::string caller_of(ApiClient& api);

/// Asks the server about one user: as that user where the caller is or may impersonate it, else by access reviews.
class AccountProbe {
 public:
  AccountProbe(ApiClient& api, const std::string& caller, std::string user);

  const std::string& user() const { return user_; }
  bool is_caller() const { return as_user_ == &api_; }
  bool can_ask() const { return as_user_ != nullptr || may_review_; }
  /// Null where the caller cannot act as the user.
  ApiClient* as_user() { return as_user_; }

  /// Nothing where the server does not say.
  std::vector<std::optional<bool>> may(const std::vector<RbacAccess>& accesses);

  /// The rights that the release's live roles and bindings give. Sends nothing.
  Rights rights_from_release(const Snapshot& snapshot) const;
  /// With all else that can be learnt of the user's rights in these namespaces.
  Rights all_rights(const Snapshot& snapshot, const std::set<std::string>& namespaces);

 private:
  void add_outside_bindings(const Snapshot& snapshot, Rights& rights);
  void add_outside_roles(const Snapshot& snapshot, Rights& rights);

  ApiClient& api_;
  std::string user_;
  std::unique_ptr<ApiClient> impersonating_;
  ApiClient* as_user_ = nullptr;
  bool may_review_ = false;
};

}  // namespace driftgate
