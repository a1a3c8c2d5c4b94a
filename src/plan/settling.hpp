#pragma once

#include "rules/check.hpp"

namespace driftgate {

/// An id is a hash of the path, so someone could test guesses at a hidden part of the path against it. Where the path
/// has such a part, this mixes a live object's uid into the id. The ids of patches always have one.
void key_id(const Context& context, Draft& finding);

/// Applies the policy and then the acceptances.
void settle_action(const Context& context, Draft& finding);

/// Says beside each `helm upgrade` in a remedy what else that upgrade would do.
void vouch_for_remedies(const Context& context, const Future& own,
                        const std::function<const Future*(const UpgradeFlags&)>& foresee, Draft& finding);

/// Shows warnings with the same cause as one. Call it after `settle_action`, so that a finding that the policy or an
/// acceptance names is not merged away first.
void merge_warnings(Drafts& findings);

}  // namespace driftgate
