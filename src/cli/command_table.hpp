#pragma once

#include "cli/flags.hpp"
#include "cli/options.hpp"

namespace driftgate::cli {

/// All that the parser, the help and the completions know of a command.
struct CommandSpec {
  std::string name;  ///< One word, or two, as in "netpol diff".
  Verb verb = Verb::kPlan;
  std::string summary;
  Strings usages;  ///< What may follow the name.
  std::string notes;
  size_t least_arguments = 0;
  size_t most_arguments = 0;
  Strings formats;     ///< For -o; the first is the default.
  Strings main_flags;  ///< Its help explains these,
  Strings more_flags;  ///< and only names these.
  bool takes_helm_flags = false;

  bool takes(const FlagSpec& flag) const;
};

const std::vector<CommandSpec>& all_commands();

/// The command whose name these words start with. Null for none.
const CommandSpec* find_command(const Strings& words);

/// The flags that say which upgrade is meant. A helm line says that itself.
const Strings& upgrade_flag_names();

}  // namespace driftgate::cli
