#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/object.hpp"

namespace driftgate {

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

/// What the upgrade takes from the account that driftgate runs on.
struct OwnAccessLoss {
  ObjectRef account;
  bool deletes_account = false;
  std::vector<RbacAccess> rights;
  bool proven = true;  ///< Else a binding that could not be seen may grant them still.
};

/// What the pre-flight checks know besides the release's own objects.
struct PreflightFacts {
  ObjectRef upgrader_account;  ///< Without a name where it is not known.
  std::vector<Denial> denials;
  std::optional<OwnAccessLoss> own_loss;
  /// Objects outside the release, by identity; null where there is none. Of a Secret's data, only the keys.
  std::map<std::string, Json> outside;
  std::vector<Json> makers;           ///< Outside the release, objects for which a controller makes a Secret.
  std::vector<ObjectRef> neighbours;  ///< What exists of the kinds that are missed, to suggest a name.
  std::vector<Json> webhook_configurations;
  std::vector<Json> earlier_hooks;  ///< The deployed revision's hooks with pods; read where one has a new name.
};

}  // namespace driftgate
