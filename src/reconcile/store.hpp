#pragma once

#include "plan/pipeline.hpp"

namespace driftgate::reconcile {

/// Returns false where nothing is to be written.
using StateChange = std::function<bool(State&)>;

/// Reads the release's state, lets `change` work on it, and writes it back, with `report` if given.
/// Starts over where another writer came between. Throws, and writes nothing, where the
/// state is damaged or newer. Returns what `change` returned.
bool update_state(kube::ApiClient& api, const Subject& subject, const StateChange& change,
                  const std::function<Json()>& report = nullptr);

/// Brings the state up to date with a plan, and returns what is news. The same plan again is no news.
std::vector<Notification> remember(State& state, const plan::Planned& planned, Time now);

}  // namespace driftgate::reconcile
