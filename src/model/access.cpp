#include "model/access.hpp"

namespace driftgate::inline model {

std::string user_of_account(const ObjectRef& account) {
  return "system:serviceaccount:" + account.namespace_name + ":" + account.name;
}

ObjectRef account_of_user(const std::string& user) {
  const Strings parts = split(user, ':');
  if (parts.size() != 4 || !user.starts_with("system:serviceaccount:")) return {};
  return {"v1", "ServiceAccount", parts[2], parts[3]};
}

std::string to_string(const RbacAccess& access) {
  return access.verb + " " + access.resource + (access.group.empty() ? "" : "." + access.group) +
         (access.name.empty() ? "" : " " + access.name);
}

}  // namespace driftgate::inline model
