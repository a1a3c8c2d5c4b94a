#pragma once

#include "cli/command_table.hpp"

namespace driftgate::cli {

/// The list of commands.
std::string program_help();

/// One screen, unless it explains `every_flag`.
std::string command_help(const CommandSpec& command, bool every_flag);

}  // namespace driftgate::cli
