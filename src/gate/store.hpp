#pragma once

#include <functional>
#include <string>

#include "kube/client.hpp"
#include "model/snapshot.hpp"

namespace driftgate {

/// Reads the release's state, lets `edit` change it, and writes it back, with `report` if given, which is told
/// how many bytes are left for it. Starts over where another writer came between. Throws, and writes nothing, where the
/// state is damaged or newer.
void update_state(ApiClient& api, const Subject& subject, const std::function<void(State&)>& edit,
                  const std::function<std::string(size_t)>& report = nullptr);

}  // namespace driftgate
