#pragma once

#include "predict/rbac.hpp"

namespace driftgate::predict {

/// One request that Helm makes in an upgrade, and the rights that it takes.
struct Need {
  enum class Answer : uint8_t { kOpen, kAllowed, kDenied };

  ObjectRef object;
  std::string verb;
  std::vector<RbacAccess> accesses;
  Json written;                ///< A role or binding that RBAC checks for escalation.
  std::optional<Json> leaves;  ///< What becomes of a role or binding whose grants change.
  bool is_removal = false;     ///< Of an object that the chart has dropped.

  /// What the server says with the rights as they are before the upgrade.
  Answer answer = Answer::kOpen;
  std::vector<RbacAccess> denied;  ///< Of `accesses`; none where it denies an escalation.
};

struct NeedsOutcome {
  std::vector<Denial> denials;      ///< At most one for an object.
  std::vector<ObjectRef> doubtful;  ///< Neither shown to be allowed nor to be denied.
};

/// Goes through the needs in order, with the rights that the upgrade itself gives and takes on the way.
/// Helm 4 fails on a removal that is denied; Helm 3 goes on.
NeedsOutcome trace_needs(const std::vector<Need>& needs, const Rights& at_start, bool denied_removal_fails);

}  // namespace driftgate::predict
