#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace driftgate {

/// A script for "bash", "zsh" or "fish" that completes the commands, flags and choices that `app` declares.
std::string completion_script(const CLI::App& app, const std::string& shell);

}  // namespace driftgate
