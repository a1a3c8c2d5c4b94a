#pragma once

#include "plan/release.hpp"

namespace driftgate {

/// Reads the release's state, lets `edit` change it, and writes it back, with `report` if given, which is told
/// how many bytes are left for it. Starts over where another writer came between. Throws, and writes nothing, where the
/// state is damaged or newer.
void update_state(ApiClient& api, const Subject& subject, const std::function<void(State&)>& edit,
                  const std::function<std::string(size_t)>& report = nullptr);

/// Brings the state up to date with a plan, and returns what is news. The same plan again is no news.
std::vector<Occasion> remember(State& state, const Planned& planned, Time now);

}  // namespace driftgate
