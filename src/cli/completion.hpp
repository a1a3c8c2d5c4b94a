#pragma once

#include <string>

namespace driftgate::cli {

/// A script for "bash", "zsh" or "fish" that completes the commands, their flags and the flags' choices.
std::string completion_script(const std::string& shell);

}  // namespace driftgate::cli
