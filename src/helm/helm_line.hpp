#pragma once

#include "base/error.hpp"
#include "helm/flags.hpp"
#include "shell/script.hpp"

namespace driftgate::helm {

/// A command line of helm, with flags told from arguments.
struct HelmLine {
  struct Flag {
    std::string name;        ///< The long form, "--namespace", where there is one.
    shell::ShellWord value;  ///< "true" for a switch.
    std::string variable;    ///< Where it comes from a HELM_* variable and not from the line.
  };
  std::vector<shell::ShellWord> arguments;  ///< The subcommand first.
  std::vector<Flag> flags;
  std::string lacks_value;  ///< The flag that ends the line without its value.
  shell::HelmRun run;
  size_t position = 0;  ///< Among the lines of its script.

  /// The last one given.
  std::optional<shell::ShellWord> flag(std::string_view name) const;
  /// Its text; empty where it is not given.
  std::string text_of(std::string_view name) const { return flag(name).value_or(shell::ShellWord{}).text; }
  /// Throws where its value is unknown.
  bool has_switch(std::string_view name) const;
  std::optional<shell::ShellWord> argument(size_t index) const;
  bool starts_with(Keys words) const;

  /// Whether it is sure to change no release.
  bool only_reads() const;
  /// Whether it may be a `helm upgrade` that changes something.
  bool may_upgrade() const;
};

/// Reads the words after `helm`, and the variables, as Helm's flag library does.
HelmLine parse_helm_line(shell::HelmRun run);

/// "WHAT depends on $X, ...".
Error depends_on(const std::string& what, const shell::ShellWord& word);

}  // namespace driftgate::helm
