#pragma once

#include "model/object.hpp"

namespace driftgate::inline model {

/// One right, as RBAC sees a request.
struct RbacAccess {
  std::string verb;
  std::string group;
  std::string resource;  ///< Or a URL path, which starts with a slash.
  std::string namespace_name;
  std::string name;

  bool operator==(const RbacAccess&) const = default;
};

/// A request of the upgrade that its account may not make.
struct Denial {
  ObjectRef object;
  std::string verb;
  std::vector<RbacAccess> missing;
  bool escalates = false;               ///< The object would grant rights that the account does not hold.
  std::optional<ObjectRef> revoked_by;  ///< It may now, but not once the upgrade has changed this.
  bool fails_upgrade = true;            ///< Else the object is left behind.
  bool proven = true;                   ///< Else an authorizer other than RBAC may allow it.
};

/// The name by which the server knows a ServiceAccount, and the reverse: without a name for any other user.
std::string user_of_account(const ObjectRef& account);
ObjectRef account_of_user(const std::string& user);

/// "delete secrets old-token", "list jobs.batch".
std::string to_string(const RbacAccess& access);

}  // namespace driftgate::inline model
