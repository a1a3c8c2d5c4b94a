#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

/// Shells disagree on backslashes and on the options of echo.
Value echoed(const Values& words) {
  const Value text = joined(after(words, 1), " ");
  const bool has_option = text.text.starts_with('-') && !text.text.starts_with("--");
  const bool is_plain = text.is_answer() || (text.is_known() && !has_option && !contains(text.text, "\\"));
  return is_plain ? joined({text, known("\n")}, "") : unknown("$(...)", origins_of(words));
}

}  // namespace

Outcome printing(const Value& text, Truth succeeds, State state) {
  extend(state.output, text);
  // Only the end of what a substitution takes is of use, and that is short.
  if (state.output.ending.size() > 100) extend(state.output, unknown("$(...)"));
  return ended(succeeds, std::move(state));
}

Outcome Interpreter::run_builtin(const Values& words, State state) {
  const std::string& name = words[0].text;
  if (!words[0].is_known()) return run_program(words, std::move(state));
  if (is_one_of(name, {":", "true", "false"})) return ended(truth(name != "false"), std::move(state));
  if (name == "echo") return printing(echoed(words), Truth::kYes, std::move(state));
  if (name == "printf" && words.size() == 3 && words[2].is_answer() && has_word({words[1]}, {"%s", "%s\\n"})) {
    return printing(echoed(after(words, 1)), Truth::kYes, std::move(state));
  }
  if (name == "pwd" && words.size() == 1 && state.directory.text.starts_with('/')) {
    const Value line = echoed({words[0], state.directory});
    return printing(line, Truth::kYes, std::move(state));
  }
  if (name == "test" || (name == "[" && words.back().is("]"))) {
    const Truth holds = test({words.begin() + 1, words.end() - (name == "[" ? 1 : 0)}, state);
    return ended(holds, std::move(state));
  }
  if (is_declaration(name)) return run_declaration(words, {}, std::move(state));
  if (is_one_of(name, {"exit", "return", "break", "continue"})) return run_jump(words, std::move(state));
  if (is_one_of(name, {"cd", "pushd", "popd"})) return run_cd(words, std::move(state));
  if (is_one_of(name, {"read", "getopts", "mapfile", "readarray"})) return run_read(words, std::move(state));
  if (name == "set") return run_set(words, std::move(state));
  if (name == "shift") return run_shift(words, std::move(state));
  if (name == "unset") return run_unset(words, std::move(state));
  if (name == "trap") return run_trap(words, std::move(state));
  if (name == "." || name == "source") return run_source(words, std::move(state));
  if (name == "eval") return run_code(joined(after(words, 1), " "), "`eval`", std::move(state));
  const bool sets_variable =
      is_one_of(name, {"printf", "wait"}) && words.size() > 1 && contains_any(words[1].text.substr(0, 2), {"-v", "-p"});
  const bool changes_rules = name == "shopt" && (!all_known(words) || has_word(words, {"lastpipe", "nocasematch"}));
  if (sets_variable || changes_rules || is_one_of(name, {"alias", "let", "enable"})) {
    return give_up("`" + name + "`", std::move(state), origins_of(words));
  }
  if (!is_one_of(name, {"command", "builtin", "exec"})) return run_program(words, std::move(state));

  size_t first = 1;
  while (first < words.size() && (words[first].is("--") || words[first].is("-p"))) ++first;
  if (first == words.size()) return ended(Truth::kYes, std::move(state));
  if (name == "command" && words[first].text.starts_with('-')) {
    return run_program(Values{known("which")} + after(words, first + 1), std::move(state));
  }
  descend();
  Outcome outcome = name == "exec" ? run_program(after(words, first), std::move(state))
                                   : run_builtin(after(words, first), std::move(state));
  --depth_;
  if (name != "exec") return outcome;
  Outcome exits;
  for (auto& [ending, end] : outcome.states) exits.add({Ending::Jump::kExit, ending.failed}, std::move(end));
  return exits;
}

Outcome Interpreter::run_jump(const Values& words, State state) {
  using enum Ending::Jump;
  const std::string& name = words[0].text;
  if (name == "exit" || (name == "return" && context_.may_return)) {
    const auto number = parse_integer(words.size() == 2 && all_known(words) ? words[1].text : "");
    return ended(number ? truth(*number % 256 == 0) : Truth::kMaybe, std::move(state),
                 name == "exit" ? kExit : kReturn);
  }
  if (name == "return" || !context_.is_in_loop || words.size() > 1) {
    return give_up("`" + shorten(joined(words, " ").text, 20) + "`", std::move(state));
  }
  return ended(Truth::kYes, std::move(state), name == "break" ? kBreak : kContinue);
}

/// It is taken to succeed unless the script asks. Were the directory missing, no mounted file would be in it.
Outcome Interpreter::run_cd(const Values& words, State state) const {
  const bool is_plain = words[0].is("cd") && (words.size() == 2 || (words.size() == 3 && words[1].is("--"))) &&
                        !words.back().text.starts_with('-');
  const Value directory = is_plain ? path_from(state.directory, words.back()) : unknown("`" + words[0].text + "`");
  // The directory of a script that runs is there: $(cd "$(dirname "$0")" && pwd).
  const bool exists = directory.text.starts_with('/') && state.script.text.starts_with(directory.text + "/");
  Outcome outcome = context_.is_tested && !exists ? ended(Truth::kNo, state) : Outcome();
  state.directory = directory;
  state.variables.erase("PWD");
  outcome.add(printing(is_plain ? Value() : unknown("$(...)"), Truth::kYes, std::move(state)));
  return outcome;
}

Outcome Interpreter::run_source(const Values& words, State state) {
  const Value path = words.size() == 2 ? words[1] : unknown("its arguments");
  const auto text = mounted(path, state);
  if (!text) {
    const unsigned origins = content_of(path, state).origins;
    return give_up(path.is_known() ? shorten(path.text, 80) : "a sourced file", std::move(state), origins);
  }
  const Variable outer_source = state.get("BASH_SOURCE");
  if (context_.is_bash) state.put("BASH_SOURCE", {{path}});
  const Nested nested(*this);
  context_.may_return = true;
  Outcome outcome = run_code(known(*text), "", std::move(state));
  for (auto& entry : outcome.states) entry.second.put("BASH_SOURCE", outer_source);
  outcome.land(Ending::Jump::kReturn);
  return outcome;
}

/// Its action is followed when the shell ends. One that may run between two commands must change nothing.
Outcome Interpreter::run_trap(const Values& words, State state) {
  const size_t first = words.size() > 1 && words[1].is("--") ? 2 : 1;
  if (words.size() < first + 2 || words[first].is("-")) return printing(unknown("$(trap)"), Truth::kMaybe, state);
  traps_.push_back(words[first]);
  const auto interrupts = [](const Value& event) {
    return !event.is_known() || is_one_of(lowercase(event.text), {"err", "debug", "return", "chld", "sigchld"});
  };
  if (std::ranges::any_of(after(words, first + 1), interrupts)) {
    const size_t runs = runs_.size();
    const std::optional<State> next = run_trap_action(words[first], state);
    runs_.resize(runs);
    const auto is_kept = [&](const auto& entry) { return *entry.second == state.get(entry.first); };
    if (!words[first].is_known() ||
        (next && (next->directory != state.directory || !std::ranges::all_of(next->variables, is_kept)))) {
      return give_up("a trap", std::move(state));
    }
  }
  return printing(unknown("a trap"), Truth::kYes, std::move(state));
}

/// Nothing is known of the variables at the time when it runs.
std::optional<State> Interpreter::run_trap_action(const Value& code, State state) {
  std::string outer = std::exchange(doubt_, "what runs before a trap");
  std::optional<State> next = run_code(code, "a trap", std::move(state)).take_next();
  doubt_ = std::move(outer);
  return next;
}

}  // namespace driftgate::shell
