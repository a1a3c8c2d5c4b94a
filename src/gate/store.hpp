#pragma once

#include <functional>
#include <optional>
#include <string>

#include "kube/client.hpp"
#include "model/snapshot.hpp"

namespace driftgate {

/// Reads the release's state, lets `edit` change it, and writes it back, with `report` if given. Starts
/// over where another writer came between. Throws, and writes nothing, where the state is damaged or newer.
void update_state(ApiClient& api, const Subject& subject, const std::function<void(State&)>& edit,
                  const std::optional<std::string>& report = std::nullopt);

}  // namespace driftgate
