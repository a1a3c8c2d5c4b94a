#pragma once

#include "plan/gate.hpp"
#include "plan/pipeline.hpp"
#include "source/switch.hpp"

// In each of these, `upgrader` is null for a release that has no switch.
namespace driftgate::reconcile {

/// Makes the upgrader's switch match the plan's decision. Writes nothing where it matches already.
/// Throws where the server refuses.
void set_switch(kube::ApiClient& api, const source::Switch* upgrader, const Plan& plan);

/// Pauses with no prediction, for the findings or errors that the plan has. Sets its switch and its decision.
/// A pause that stands keeps its reason, unless the plan holds.
void pause_at_once(kube::ApiClient& api, const source::Switch* upgrader, plan::Vote vote, bool observes = false);

/// A pause that the plans count on may have been lifted while they were made. Then this gives them the switch as it is
/// now, and returns true: their gate is to be decided again.
bool notice_lifted_pause(kube::ApiClient& api, const source::Switch* upgrader, std::vector<plan::Planned>& releases);

/// Throws where the release, its objects or people's decisions about it have changed since the plan was made.
void require_unchanged(kube::Cluster& cluster, const plan::Planned& planned);

/// Makes the copy on the upgrader match the state's hold by hand.
void mirror_hold(kube::ApiClient& api, const source::Switch* upgrader, const Subject& subject,
                 const std::optional<Signature>& hold);

}  // namespace driftgate::reconcile
