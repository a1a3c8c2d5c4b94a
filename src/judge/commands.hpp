#pragma once

#include <string>

#include "model/snapshot.hpp"

// The commands that remedies suggest. Each works as it is typed, on the cluster that the plan was made for.
namespace driftgate {

inline constexpr std::string_view kNothingToDo = "Nothing to do.";

/// A line of a remedy, with the labels aligned. An empty label continues the line before.
std::string way(const std::string& label, const std::string& what);

std::string accept_command(const Snapshot& snapshot, const Finding& finding);
std::string keep_command(const Snapshot& snapshot);
std::string rollback_command(const Snapshot& snapshot);
/// The upgrade as a person would run it, with `extra` flags.
std::string upgrade_command(const Snapshot& snapshot, const std::string& extra = "");

/// How to get past a finding by setting a value: the end of a line, and the line after it.
Strings by_values(const Snapshot& snapshot);

}  // namespace driftgate
