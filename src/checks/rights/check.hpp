#pragma once

#include "rules/check.hpp"

namespace driftgate {

inline const Rule kUpgraderForbidden = declare_rule({"upgrader-forbidden", Action::kHold});
inline const Rule kOwnAccessLost = declare_rule({"own-access-lost", Action::kWarn});

/// What the upgrader may not do, and what the upgrade takes from driftgate.
Check rights_check();

/// What the upgrade takes from the account that driftgate runs on.
struct OwnAccessLoss {
  ObjectRef account;
  bool deletes_account = false;
  std::vector<RbacAccess> rights;
  bool proven = true;  ///< Else a binding that could not be seen may grant them still.
};

std::optional<OwnAccessLoss> gather_own_loss(const Scenario& scenario, Lookups& lookups, Remarks& remarks);

}  // namespace driftgate
