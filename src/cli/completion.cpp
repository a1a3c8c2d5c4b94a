#include "cli/completion.hpp"

#include "base/text.hpp"

namespace driftgate {
namespace {

/// A flag, or with no names a command's arguments.
struct Completable {
  Strings names;
  std::string description;
  bool takes_value = false;
  bool takes_file = false;
  Strings choices;
};

struct CompletableCommand {
  std::string path;  ///< "/netpol/check"; empty for the program itself.
  std::vector<const CLI::App*> commands;
  std::vector<Completable> flags;  ///< Its own first, then those of the program.
  Completable arguments;
};

Completable completable(const CLI::Option& option) {
  // CLI11 spells a closed set into the type: "FORMAT:{text,json}".
  const std::string type = option.get_type_name();
  const std::string name = option.get_positional() ? option.get_name() : type;
  Completable made{.description = option.get_description(),
                   .takes_value = option.get_items_expected_min() > 0,
                   .takes_file = contains_any(name, {"FILE", "DIR", "PATH"})};
  if (const auto choices = between(type, "{", "}")) made.choices = split(*choices, ',');
  for (const std::string& letter : option.get_snames()) made.names.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) made.names.push_back("--" + word);
  return made;
}

void collect_commands(const CLI::App& app, const std::string& path, const std::vector<Completable>& inherited,
                      std::vector<CompletableCommand>& all) {
  CompletableCommand command{path, app.get_subcommands({})};
  for (const CLI::Option* option : app.get_options()) {
    (option->get_positional() ? command.arguments : command.flags.emplace_back()) = completable(*option);
  }
  for (const Completable& flag : inherited) {
    if (std::ranges::count(command.flags, flag.names, &Completable::names) == 0) command.flags.push_back(flag);
  }
  all.push_back(command);
  for (const CLI::App* inner : command.commands) {
    collect_commands(*inner, path + "/" + inner->get_name(), command.flags, all);
  }
}

/// A function in the syntax that bash and zsh share. Given the words before the cursor, it sets `offer` to the words
/// that can come next, `flags` to the flags that can, and `files` where a file can.
std::string offer_function(const std::vector<CompletableCommand>& commands) {
  Strings paths;
  std::string by_flag;
  std::string by_command;
  Strings valued;
  for (const CompletableCommand& command : commands) {
    if (!command.path.empty()) paths.push_back(command.path);
    Strings words = command.arguments.choices;
    for (const CLI::App* inner : command.commands) words.push_back(inner->get_name());
    Strings flags;
    for (const Completable& flag : command.flags) {
      flags.insert(flags.end(), flag.names.begin(), flag.names.end());
      const std::string names = join(flag.names, "|");
      if (!flag.takes_value || is_listed(names, valued)) continue;
      valued.push_back(names);
      by_flag += "    " + names + ") offer='" + join(flag.choices, " ") + "' files=" + (flag.takes_file ? "1" : "") +
                 "; return ;;\n";
    }
    by_command += "    '" + command.path + "') offer='" + join(words, " ") +
                  "' files=" + (command.arguments.takes_file ? "1" : "") + " flags='" + join(flags, " ") + "' ;;\n";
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

std::string fish_values(const Completable& item) {
  if (item.takes_file) return " -F";
  return item.choices.empty() ? "" : " -a " + fish_quote(join(item.choices, " "));
}

std::string fish_lines(const CompletableCommand& command, const CompletableCommand& program) {
  Strings conditions;
  for (const std::string& word : split(command.path, '/')) {
    if (!word.empty()) conditions.push_back("__fish_seen_subcommand_from " + word);
  }
  const auto start = [&] {
    return "complete -c driftgate" + (conditions.empty() ? "" : " -n " + fish_quote(join(conditions, "; and ")));
  };
  std::string lines = fish_values(command.arguments).empty() ? "" : start() + fish_values(command.arguments) + "\n";
  for (const Completable& flag : command.flags) {
    if (&command != &program && std::ranges::count(program.flags, flag.names, &Completable::names) > 0) continue;
    lines += start();
    for (const std::string& name : flag.names) {
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (flag.takes_value) lines += (flag.takes_file ? " -r" : " -x") + fish_values(flag);
    lines += " -d " + fish_quote(flag.description) + "\n";
  }
  Strings names;
  for (const CLI::App* inner : command.commands) names.push_back(inner->get_name());
  conditions.push_back("not __fish_seen_subcommand_from " + join(names, " "));
  for (const CLI::App* inner : command.commands) {
    lines += start() + " -a " + inner->get_name() + " -d " + fish_quote(inner->get_description()) + "\n";
  }
  return lines;
}

}  // namespace

std::string completion_script(const CLI::App& app, const std::string& shell) {
  std::vector<CompletableCommand> commands;
  collect_commands(app, "", {}, commands);
  if (shell == "bash") return offer_function(commands) + kBashCompleter;
  if (shell == "zsh") return "#compdef driftgate\n" + offer_function(commands) + kZshCompleter;
  std::string script = "complete -c driftgate -f\n";
  for (const CompletableCommand& command : commands) script += fish_lines(command, commands.front());
  return script;
}

}  // namespace driftgate
