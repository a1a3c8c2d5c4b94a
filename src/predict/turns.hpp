#pragma once

#include "helm/record.hpp"
#include "model/scenario.hpp"

// What no single dry-run shows: an upgrade may write and delete one object several times.
namespace driftgate::predict {

/// Adds a turn for each event of an upgrade that the hook runs on. `copy` is null where the hook is the target.
void add_turns(const helm::Hook& hook, const Json& copy, ReleaseObject& object);

/// Whether Helm deletes the object, as the manifest no longer has it, and then makes it anew as this hook.
bool returns_as_hook(const ReleaseObject& object, const helm::Hook& hook);
void turn_into_hook(const helm::Hook& hook, const Json& copy, ReleaseObject& object);

/// Of an object that is, or was, in the manifest.
bool is_also_a_hook(const ReleaseObject& object);

/// Why Helm would fail to write the object at one of its turns, if it would.
std::optional<std::string> failure_of_turns(const ReleaseObject& object, const Subject& subject);

/// Amends the prediction for an object that Helm deletes although the chart has it.
void settle_deletions(ReleaseObject& object, Scenario& scenario);

}  // namespace driftgate::predict
