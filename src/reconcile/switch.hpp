#pragma once

#include "plan/release.hpp"
#include "upgrader/upgrader.hpp"

namespace driftgate {

/// Makes the upgrader's switch match the plan's decision. Writes nothing where it matches already.
/// Throws where the server refuses.
void set_switch(ApiClient& api, const Upgrader& upgrader, const Plan& plan);

/// Pauses with no prediction, for the findings or errors that the plan has. Sets its switch and its decision.
void pause_at_once(ApiClient& api, const Upgrader& upgrader, Plan& plan);

/// Throws where the release, its objects or its state have changed since the plan was made.
void require_unchanged(Cluster& cluster, const Settings& settings, const Planned& planned);

}  // namespace driftgate
