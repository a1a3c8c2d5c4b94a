#pragma once

#include "kube/client.hpp"
#include "model/known_patch.hpp"
#include "model/scenario.hpp"

namespace driftgate::reconcile {

/// Makes driftgate's own Secret keep the free text of the patches that the state now has, and no other. `before` is
/// what the state had. Only the command of a later `patch-lost` hangs on it, so a failure is logged and not thrown.
void keep_free_texts(kube::ApiClient& api, const Subject& subject, const std::vector<KnownPatch>& before,
                     const std::vector<KnownPatch>& now);

}  // namespace driftgate::reconcile
