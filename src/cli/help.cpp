#include "cli/help.hpp"

#include <fmt/format.h>

namespace driftgate::cli {
namespace {

constexpr size_t kHelpWidth = 100;

std::string flag_line(const FlagSpec& flag, const Strings& formats = {}) {
  const std::string spelled = trim(join(flag.spellings(), ",") + " " + flag.value);
  return fmt::format("  {:<24} {}\n", spelled, flag.name == "--output" ? join(formats, ", ") : flag.help);
}

std::string filled(const Strings& words) {
  std::string text;
  size_t column = 0;
  for (const std::string& word : words) {
    const bool is_full = column + 1 + word.size() > kHelpWidth;
    text += (column == 0 ? "" : is_full ? "\n  " : " ") + word;
    column = (is_full ? 2 : column + 1) + word.size();
  }
  return text + "\n";
}

}  // namespace

std::string program_help() {
  std::string text = R"(driftgate predicts what a Helm upgrade would do, and holds it while it would do harm.

  driftgate plan web ./chart -n lab   Is `helm upgrade web ./chart -n lab` safe?
  driftgate --plan -n lab             Is the next upgrade by the CronJob in lab safe?

Commands, each explained by `driftgate --help COMMAND`:
)";
  for (const CommandSpec& command : all_commands()) text += fmt::format("  {:<14} {}\n", command.name, command.summary);
  for (const char* name : {"--plan", "--guard"}) text += fmt::format("  {:<14} {}\n", name, find_flag(name)->help);
  return text + fmt::format("  {:<14} Print driftgate's version\n", "--version");
}

std::string command_help(const CommandSpec& command, bool every_flag) {
  std::string text = command.summary + ".\n\n";
  for (const std::string& usage : command.usages) text += "  driftgate " + command.name + " " + usage + "\n";
  if (!command.notes.empty()) text += "\n" + command.notes + "\n";
  if (!command.main_flags.empty()) text += "\n";
  for (const std::string& name : command.main_flags) text += flag_line(*find_flag(name), command.formats);

  Strings named;
  for (const FlagSpec& flag : all_flags()) {
    if (!is_listed(flag.name, command.more_flags) || is_listed(flag.name, command.main_flags)) continue;
    if (contains(join(command.usages, " "), flag.name + " ")) continue;
    if (every_flag) text += flag_line(flag, command.formats);
    if (!every_flag) named.push_back(flag.name);
  }
  if (!named.empty()) text += "\n" + filled(split_words("More, which --help -v explains: " + join(named, " ")));
  if (command.takes_helm_flags)
    text += "It also takes the flags of `helm upgrade`, such as --reuse-values and --set.\n";
  return text;
}

}  // namespace driftgate::cli
