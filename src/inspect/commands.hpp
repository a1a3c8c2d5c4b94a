#pragma once

#include "model/finding.hpp"
#include "model/scenario.hpp"

namespace driftgate {

// The commands that remedies suggest. Each works as it is typed, on the cluster that the plan was made for.

inline constexpr const char* kNothingToDo = "Nothing to do.";

inline Remedy way(const std::string& label, const std::string& prose, const Commands& commands = {}) {
  return {label, prose, commands};
}
inline Remedy way(const std::string& label, const Commands& commands) { return {label, "", commands}; }

Commands accept_command(const Scenario& scenario, const Finding& finding);
Commands keep_command(const Scenario& scenario);
/// This very plan again, with `extra` flags.
Commands plan_command(const Scenario& scenario, const Strings& extra);
Commands rollback_command(const Scenario& scenario, const Strings& extra = {});

/// The upgrade as a person would run it, with `extra` flags.
Commands upgrade_command(const Scenario& scenario, const Strings& extra = {});

/// Adds the two steps by which a value gets past a finding. `lead` names the way that needs no value.
void offer_a_value(const Scenario& scenario, const std::string& label, const std::string& lead, Finding& finding);

}  // namespace driftgate
