#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace driftgate {

/// A word of a command, after expansion.
struct ShellWord {
  std::string text;
  std::string unresolved;  ///< The first expansion in it that only running the script would tell.

  bool is_known() const { return unresolved.empty(); }
};

using ShellCommand = std::vector<ShellWord>;
using VariableLookup = std::function<std::optional<std::string>(const std::string&)>;

/// The simple commands of a POSIX shell script, in order, found without running it. Comments and
/// here-documents are left out. A variable is known if it comes from `environment` or from an
/// assignment that always runs.
std::vector<ShellCommand> read_shell_script(std::string_view script, const VariableLookup& environment);

}  // namespace driftgate
