#pragma once

#include "model/snapshot.hpp"

namespace driftgate {

// The commands that remedies suggest. Each works as it is typed, on the cluster that the plan was made for.

inline constexpr const char* kNothingToDo = "Nothing to do.";

inline Remedy way(const std::string& label, const std::string& prose, const Commands& commands = {}) {
  return {label, prose, commands};
}
inline Remedy way(const std::string& label, const Commands& commands) { return {label, "", commands}; }

Commands accept_command(const Snapshot& snapshot, const Finding& finding);
Commands keep_command(const Snapshot& snapshot);
/// This very plan again, with `extra` flags.
Commands plan_command(const Snapshot& snapshot, const Strings& extra);
Commands rollback_command(const Snapshot& snapshot, const Strings& extra = {});

/// The upgrade as a person would run it, with `extra` flags.
Commands upgrade_command(const Snapshot& snapshot, const Strings& extra = {});

/// Adds the two steps by which a value gets past a finding. `lead` names the way that needs no value.
void offer_a_value(const Snapshot& snapshot, const std::string& label, const std::string& lead, Finding& finding);

}  // namespace driftgate
