#pragma once

#include "helm/shell.hpp"
#include "model/upgrade.hpp"

namespace driftgate {

/// A command line of helm, with flags told from arguments.
struct HelmLine {
  struct Flag {
    std::string name;  ///< The long form: "--namespace".
    ShellWord value;   ///< "true" for a switch.
  };
  std::vector<ShellWord> arguments;  ///< The subcommand first.
  std::vector<Flag> flags;

  /// The last one given.
  std::optional<ShellWord> flag(std::string_view name) const;
  bool has_switch(std::string_view name) const;
  std::optional<ShellWord> argument(size_t index) const;
  bool starts_with(Keys words) const;
};

/// From the words after `helm`.
HelmLine parse_helm_line(const ShellCommand& words);
/// Nothing where the command does not run helm.
std::optional<HelmLine> as_helm_line(const ShellCommand& command);

using FileLookup = std::function<std::optional<std::string>(const std::string&)>;

/// Sets what the line says and leaves the rest; values are added. Throws where a flag that bears on the
/// result has an unknown value, names a file that `files` does not have, or cannot be predicted.
void apply_upgrade_flags(const HelmLine& line, const FileLookup& files, UpgradeFlags& flags);

}  // namespace driftgate
