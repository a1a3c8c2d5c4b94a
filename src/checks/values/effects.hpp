#pragma once

#include "rules/lookups.hpp"

// Overrides are judged by what they do to the manifest, and not by their names.
namespace driftgate::checks::values {

/// An override that shaped the installed manifest, and has no effect on the new one.
struct IgnoredOverride {
  helm::ValueKey key;
  std::vector<ObjectRef> shaped;  ///< Empty where that is not known.
};

struct Effects {
  std::vector<helm::ValueKey> discarded;  ///< The upgrade drops them, and that is a loss.
  std::vector<IgnoredOverride> ignored;   ///< The upgrade passes them on, in vain.
  std::vector<helm::ValueKey> idle;       ///< They have no effect on either chart.
};

/// `discarded` are the overrides that the upgrade drops. It renders only for an override that looks lost.
Effects find_effects(const Scenario& scenario, const std::vector<helm::ValueKey>& discarded, rules::Lookups& lookups,
                     Remarks& remarks);

}  // namespace driftgate::checks::values
