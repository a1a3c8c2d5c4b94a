#include "cli/completion.hpp"

#include <map>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "cli/command_table.hpp"

namespace driftgate::cli {
namespace {

const Strings& shell_names() {
  static const Strings names = {"bash", "zsh", "fish"};
  return names;
}

bool names_a_file(const std::string& placeholder) { return contains_any(placeholder, {"FILE", "DIR", "PATH"}); }

/// What may follow the program's name, a command, or the first word of a command.
struct Completable {
  std::string path;                                             ///< "/netpol/check"; empty for the program itself.
  std::vector<std::pair<std::string, std::string>> next_words;  ///< Each with what it does.
  std::vector<const FlagSpec*> flags;
  bool takes_file = false;
};

std::vector<Completable> completables() {
  std::map<std::string, Completable> by_path;
  for (const CommandSpec& command : all_commands()) {
    std::string path;
    for (const std::string& word : split_words(command.name)) {
      if (!by_path.contains(path + "/" + word)) by_path[path].next_words.emplace_back(word, command.summary);
      path += "/" + word;
      by_path[path].path = path;
    }
    for (const FlagSpec& flag : all_flags()) {
      if (command.takes(flag)) by_path[path].flags.push_back(&flag);
    }
    by_path[path].takes_file = command.most_arguments > 0 && names_a_file(command.usages.front());
  }
  by_path[""].flags = by_path["/plan"].flags + std::vector{find_flag("--plan")};
  for (const std::string& shell : shell_names()) by_path["/completion"].next_words.emplace_back(shell, "A shell");
  return mapped(by_path, [](const auto& entry) { return entry.second; });
}

/// A function in the syntax that bash and zsh share. Given the words before the cursor, it sets `offer` to the words
/// that can come next, `flags` to the flags that can, and `files` where a file can.
std::string offer_function() {
  Strings paths;
  std::string by_command;
  for (const Completable& command : completables()) {
    if (!command.path.empty()) paths.push_back(command.path);
    const Strings words = mapped(command.next_words, [](const auto& next) { return next.first; });
    const Strings flags = mapped(command.flags, [](const FlagSpec* flag) { return join(flag->spellings(), " "); });
    by_command += "    '" + command.path + "') offer='" + join(words, " ") +
                  "' files=" + (command.takes_file ? "1" : "") + " flags='" + join(flags, " ") + "' ;;\n";
  }
  std::string by_flag;
  Strings valued;
  for (const FlagSpec& flag : all_flags()) {
    if (flag.value.empty()) continue;
    valued.push_back(join(flag.spellings(), "|"));
    by_flag += "    " + valued.back() + ") offer='" + join(flag.choices, " ") +
               "' files=" + (names_a_file(flag.value) ? "1" : "") + "; return ;;\n";
  }
  return R"(_driftgate_offer() {
  local word verb='' pending=''
  for word in "$@"; do
    if [[ -n $pending ]]; then
      [[ $word == = ]] || pending=''
      continue
    fi
    case $word in )" +
         join(valued, "|") + R"() pending=$word ;; esac
    case $verb/$word in )" +
         join(paths, "|") + R"() verb=$verb/$word ;; esac
  done
  case $pending in
)" + by_flag +
         "  esac\n  case $verb in\n" + by_command + "  esac\n}\n";
}

constexpr const char* kBashCompleter = R"sh(
_driftgate() {
  local offer='' flags='' files='' current=${COMP_WORDS[COMP_CWORD]#=}
  _driftgate_offer "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  if [[ $current == -* || -z $offer$files ]]; then offer=$flags files=''; fi
  mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$current"; [[ -z $files ]] || compgen -f -- "$current")
  [[ -z $files ]] || compopt -o filenames 2>/dev/null || true
}
complete -F _driftgate driftgate
)sh";

constexpr const char* kZshCompleter = R"sh(
_driftgate() {
  local offer='' flags='' files=''
  local -a before=("${(@)words[2,CURRENT-1]}")
  if [[ $PREFIX == --*=* ]]; then
    before+=("${PREFIX%%=*}")
    compset -P 1 '*='
  fi
  _driftgate_offer "${before[@]}"
  if [[ $PREFIX == -* || -z $offer$files ]]; then offer=$flags files=''; fi
  if [[ -n $files ]]; then _files; else compadd -- ${=offer}; fi
}
if [[ $funcstack[1] == _driftgate ]]; then _driftgate "$@"; else compdef _driftgate driftgate; fi
)sh";

std::string fish_quote(const std::string& text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_flag(const FlagSpec& flag) {
  std::string words = (flag.letter == 0 ? "" : std::string(" -s ") + flag.letter) + " -l " + flag.name.substr(2);
  if (!flag.value.empty()) words += names_a_file(flag.value) ? " -r -F" : " -x";
  if (!flag.choices.empty()) words += " -a " + fish_quote(join(flag.choices, " "));
  return words + " -d " + fish_quote(flag.help);
}

std::string fish_lines(const Completable& command) {
  Strings conditions;
  for (const std::string& word : split(command.path, '/')) {
    if (!word.empty()) conditions.push_back("__fish_seen_subcommand_from " + word);
  }
  const Strings next = mapped(command.next_words, [](const auto& word) { return word.first; });
  if (!next.empty()) conditions.push_back("not __fish_seen_subcommand_from " + join(next, " "));
  const std::string start = "complete -c driftgate -n " + fish_quote(join(conditions, "; and "));
  std::string lines = command.takes_file ? start + " -F\n" : "";
  for (const FlagSpec* flag : command.flags) lines += start + fish_flag(*flag) + "\n";
  for (const auto& [word, summary] : command.next_words)
    lines += start + " -a " + word + " -d " + fish_quote(summary) + "\n";
  return lines;
}

}  // namespace

std::string completion_script(const std::string& shell) {
  if (shell == "bash") return offer_function() + kBashCompleter;
  if (shell == "zsh") return "#compdef driftgate\n" + offer_function() + kZshCompleter;
  if (shell != "fish")
    throw Error("there is no completion for " + shell, "Use one of: " + join(shell_names(), ",") + ".");
  return "complete -c driftgate -f\n" + join(mapped(completables(), fish_lines), "");
}

}  // namespace driftgate::cli
