#pragma once

#include "rules/check.hpp"

namespace driftgate {

/// An id is a hash of the path. Where that has text which is not shown, guesses could be checked against the id; so it
/// takes in a live object's uid too, as the ids of patches always do.
void key_id(const Context& context, Finding& finding);

/// Applies the policy and then the acceptances.
void settle_action(const Context& context, Finding& finding);

/// Says beside each `helm upgrade` in a remedy what else that upgrade would do.
void vouch_for_remedies(const Context& context, const Future& own,
                        const std::function<const Future*(const UpgradeFlags&)>& foresee, Finding& finding);

/// After the policy, so that no finding that it or an acceptance names is lost in another.
void merge_warnings(Findings& findings);

}  // namespace driftgate
