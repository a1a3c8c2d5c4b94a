#pragma once

#include "rules/check.hpp"

namespace driftgate::checks::rights {

inline const Rule kUpgraderForbidden = rules::declare_rule({"upgrader-forbidden", Action::kHold});
inline const Rule kOwnAccessLost = rules::declare_rule({"own-access-lost", Action::kWarn});

/// What the upgrader may not do, and what the upgrade takes from driftgate.
rules::Check rights_check();

/// What the upgrade takes from the account that driftgate runs on.
struct OwnAccessLoss {
  ObjectRef account;
  bool deletes_account = false;
  std::vector<RbacAccess> rights;
  bool proven = true;  ///< Else a binding that could not be seen may grant them still.
};

std::optional<OwnAccessLoss> gather_own_loss(const Scenario& scenario, rules::Lookups& lookups);

}  // namespace driftgate::checks::rights
