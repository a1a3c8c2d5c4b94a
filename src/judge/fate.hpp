#pragma once

#include <vector>

#include "judge/patches.hpp"
#include "judge/policy_patch.hpp"
#include "merge/loss.hpp"

namespace driftgate {

/// What an upgrade, or the rollback before it, would do to a patch.
struct Fate {
  enum class Kind : uint8_t { kSurvives, kAdopted, kReverted };
  Kind kind = Kind::kSurvives;
  std::vector<Loss> lost;  ///< Where it conflicts, what forcing would lose.
  std::vector<Conflict> conflicts;
  Json after;
  bool deletes_object = false;
  bool by_rollback = false;
  std::optional<ConnectionFate> connections;  ///< For a NetworkPolicy, where they decide and `lost` does not.
};

/// The object must have a prediction of the upgrade.
Fate fate_of(const ReleaseObject& object, const Patch& patch);

/// Lets connections decide in place of the text. A conflict stays a conflict.
void overrule(Fate& fate, ConnectionFate connections);

}  // namespace driftgate
