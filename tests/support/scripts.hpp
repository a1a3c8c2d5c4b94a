#pragma once

#include "helm/shell.hpp"

namespace driftgate {

/// The commands of a script that runs with NAME=web, FLAGS="-a -b" and an empty EMPTY.
inline std::vector<ShellCommand> commands_of(std::string_view script) {
  return read_shell_script(script, [](const std::string& name) -> std::optional<std::string> {
    if (name == "NAME") return "web";
    if (name == "FLAGS") return "-a -b";
    return name == "EMPTY" ? std::optional<std::string>("") : std::nullopt;
  });
}

}  // namespace driftgate
