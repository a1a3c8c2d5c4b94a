#pragma once

#include "kube/client.hpp"
#include "model/plan.hpp"

namespace driftgate {

/// Makes the upgrader's `spec.suspend` and driftgate's annotations on it match the decision.
/// Writes nothing where they match already. Throws where the server refuses.
void set_switch(ApiClient& api, const Upgrader& upgrader, const GateDecision& decision, Verdict verdict);

}  // namespace driftgate
