#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

bool has_braces(const Word& word) {
  return std::ranges::any_of(word, [](const Part& part) {
    return part.kind == Part::Kind::kText && !part.quoted && contains(part.text, "{");
  });
}

/// What a command that began in `directory` prints, however it ends.
Value output_of_all(const Outcome& outcome, const Value& directory) {
  std::optional<Value> all;
  for (const auto& [ending, end] : outcome.states) {
    all = either(all.value_or(end.output), end.directory == directory ? end.output : unknown("`cd`"), "$(...)");
  }
  return all.value_or(unknown("$(...)"));
}

}  // namespace

/// Of several commands that read one input, any may take any part.
void Interpreter::stop_sharing_input() {
  if (context_.input) context_.input = unknown("an input that several commands read", origins_of(*context_.input));
}

Outcome Interpreter::redirected(const Statement& node, State state, const Action& action) {
  if (node.redirections.empty()) return action(std::move(state));
  const std::optional<Value> outer_input = context_.input;
  const bool lasts = node.words.size() == 1 && bare_text(node.words[0]) == "exec";
  // $(< FILE) is the file in some shells.
  if (lasts || (node.kind == Statement::Kind::kSimple && node.words.empty())) extend(state.output, unknown("$(...)"));
  bool has_own_output = false;
  bool may_fail = false;
  Values opened;
  Value content = lasts ? unknown("`exec`") : Value();  // Of those files, before the command's output.
  for (const Redirection& redirection : node.redirections) {
    Value target = text_of(expand(*redirection.target, state));
    const std::string& sign = redirection.sign;
    const bool is_copy = sign.ends_with('&') && (is_digits(target.text) || target.is("-"));
    may_fail |= !sign.starts_with("<<") && !target.is("/dev/null") && !target.is("1") && !target.is("2");
    if (redirection.descriptor == 0) {
      if (sign == "<<<") extend(target, known("\n"));
      context_.input = sign.starts_with("<<") ? target : content_of(target, state);
    } else if (!target.is_known() || contains_any(target.text, {"stdout", "/fd/"}) || (is_copy && !target.is("2"))) {
      extend(state.output, unknown("$(...)"));
    }
    has_own_output |= redirection.descriptor == 1;
    if (!contains(sign, ">")) continue;
    const auto old = state.files.find(path_from(state.directory, target).text);
    if (redirection.descriptor != 1 || is_copy || !opened.empty() ||
        (sign != ">" && (sign != ">>" || old == state.files.end()))) {
      content = unknown("a redirection");
    } else if (sign == ">>") {
      extend(content, old->second);
    }
    if (!is_copy && !target.text.starts_with("/dev/")) opened.push_back(target);
  }
  if (node.kind != Statement::Kind::kSimple || lasts) stop_sharing_input();
  Outcome outcome = may_fail && assumption_ == Assumption::kNone ? ended(Truth::kNo, state) : Outcome();
  const Value outer_output = has_own_output ? std::exchange(state.output, {}) : Value();
  const Value directory = state.directory;
  const size_t writes = writes_;
  Outcome inner = action(std::move(state));
  extend(content, output_of_all(inner, directory));
  // The command may also have written to the file by its name.
  if (writes_ != writes) extend(content, unknown("a write"));
  for (auto& entry : inner.states) {
    if (has_own_output) entry.second.output = outer_output;
  }
  outcome.add(std::move(inner));
  // Also where the file cannot be opened: whatever needs it fails then.
  for (auto& entry : outcome.states) {
    for (const Value& path : opened) write(path, content, entry.second);
  }
  if (!lasts) context_.input = outer_input;
  return outcome;
}

Outcome Interpreter::run_simple(const Statement& node, State state) {
  size_t count = 0;
  while (count < node.words.size() && assignment_length(node.words[count]) > 0) ++count;
  Values words;
  std::vector<Assignment> declared;
  const bool declares = !node.words.empty() && is_declaration(bare_text(node.words[0])) &&
                        !state.functions.contains(node.words[0][0].text);
  for (size_t i = count; i < node.words.size(); ++i) {
    if (declares && assignment_length(node.words[i]) > 0 && !(context_.is_bash && has_braces(node.words[i]))) {
      declared.push_back(expand_assignment(node.words[i], state));
    } else {
      append(words, expand_all({node.words[i]}, state));
    }
  }
  return redirected(node, std::move(state), [&](State start) {
    if (declares) return run_declaration(words, declared, std::move(start));
    return run_assignments(node, count, words, std::move(start));
  });
}

/// Makes the first `count` words' assignments: for the command if there is one, else for good.
Outcome Interpreter::run_assignments(const Statement& node, size_t count, const Values& words, State state) {
  if (count == 0 && !words.empty()) return run_words(words, std::move(state));
  if (words.empty()) {
    for (size_t i = 0; i < count; ++i) assign(expand_assignment(node.words[i], state), state);
    const auto is_plain = [](const Word& word) {
      return assignment_length(word) > 0 && !word[0].text.substr(0, assignment_length(word)).ends_with("+=") &&
             std::ranges::all_of(word, [](const Part& part) { return !part.commands && part.operand.empty(); });
    };
    return ended(std::ranges::all_of(node.words, is_plain) ? Truth::kYes : Truth::kMaybe, std::move(state));
  }
  // Shells disagree on whether it lasts where it comes before a function or a special built-in command.
  if (is_declaration(words[0].text) ||
      has_word({words[0]}, {":", ".", "source", "eval", "set", "shift", "trap", "unset"})) {
    doubt("an assignment before `" + words[0].text + "`");
  }
  state.hidden.emplace_back();
  for (size_t i = 0; i < count; ++i) {
    const Assignment assignment = expand_assignment(node.words[i], state);
    const std::string& name = assignment.name;
    const bool may_last = state.functions.contains(words[0].text);
    state.hidden.back().try_emplace(name, may_last ? any_variable("$" + name + ", which may last") : state.get(name));
    const Truth exports_all = std::exchange(state.exports_all, Truth::kYes);
    assign(assignment, state);
    state.exports_all = exports_all;
  }
  Outcome outcome = run_words(words, std::move(state));
  for (auto& entry : outcome.states) entry.second.leave_scope();
  return outcome;
}

Outcome Interpreter::run_words(const Values& words, State state) {
  const auto found = words[0].is_known() ? state.functions.find(words[0].text) : state.functions.end();
  if (found == state.functions.end()) return run_builtin(words, std::move(state));
  const Statement* function = found->second;
  if (function == nullptr) return give_up("which function " + words[0].text + " is", std::move(state));
  const Values outer_arguments = std::exchange(state.arguments, after(words, 1));
  stop_sharing_input();
  const Nested nested(*this);
  state.hidden.emplace_back();
  context_.function_scope = state.hidden.size();
  context_.may_return = true;
  context_.is_in_loop = false;
  Outcome outcome = run(function->children[0], std::move(state));
  for (auto& entry : outcome.states) {
    entry.second.leave_scope();
    entry.second.arguments = outer_arguments;
  }
  outcome.land(Ending::Jump::kReturn);
  return outcome;
}

/// Only the status, the output and the files of a child reach its parent.
Outcome Interpreter::in_process(const State& parent, State child, const Action& action) {
  const Nested nested(*this);
  spend(4 * parent.size());
  context_.is_in_loop = false;
  Values outer_traps = std::exchange(traps_, {});
  const Outcome inner = action(std::move(child));
  const Values traps = std::exchange(traps_, std::move(outer_traps));
  Outcome outcome;
  for (const auto& [ending, end] : inner.states) {
    State state = parent;
    state.output = end.output;
    state.files = end.files;
    for (const Value& code : traps) {
      run_trap_action(code, end);
      write(unknown("a trap"), {}, state);
    }
    // Any error, an unset variable say, may end it early.
    const bool is_sure = traps.empty() && (ending.failed || assumption_ != Assumption::kNone);
    outcome.add(ended(is_sure ? truth(!ending.failed) : Truth::kMaybe, std::move(state)));
  }
  return outcome.states.empty() ? ended(Truth::kNo, parent) : outcome;
}

Value Interpreter::output_of(const Statement& commands, State& state) {
  const Nested nested(*this);
  if (commands.kind != Statement::Kind::kSimple) stop_sharing_input();
  State child = state;
  child.output = {};
  State end =
      *in_process(state, std::move(child), [&](State start) { return run(commands, std::move(start)); }).take_next();
  state.files = std::move(end.files);
  state.has_succeeded = false;
  return end.output;
}

/// `what` is where the code comes from.
Outcome Interpreter::run_code(const Value& code, const std::string& what, State state) {
  if (!code.is_known()) return give_up(what, std::move(state), origins_of(code));
  spend(code.text.size() * (scripts_.contains(code.text) ? 1 : 200));
  stop_sharing_input();
  if (!scripts_.contains(code.text)) scripts_[code.text] = parse_script(code.text);
  return run(scripts_.at(code.text), std::move(state));
}

void Interpreter::doubt(const std::string& what) {
  if (doubt_.empty()) doubt_ = what;
}

Outcome Interpreter::give_up(const std::string& what, State state, unsigned origins) {
  doubt(what);
  if ((origins & kHelmText) != 0) unreadable_ = what;
  return ended(Truth::kMaybe, std::move(state));
}

}  // namespace driftgate::shell
