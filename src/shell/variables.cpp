#include "shell/interpreter.hpp"

namespace driftgate::shell {

bool is_declaration(std::string_view name) {
  return is_one_of(name, {"export", "readonly", "local", "declare", "typeset"});
}

void Interpreter::assign(Assignment assignment, State& state) {
  const std::string& name = assignment.name;
  const Variable old = state.get(name);
  if (old.is_read_only || (old.is_array && !assignment.is_array)) doubt("an assignment to $" + name);
  if (assignment.appends && (!context_.is_bash || (assignment.is_array && old.set == Truth::kMaybe))) {
    return state.forget(name, "$" + name + ", to which the script appends", origins_of(assignment.items));
  }
  Values& items = assignment.items;
  if (assignment.appends && assignment.is_array) items = (old.set == Truth::kNo ? Values() : old.items) + items;
  if (assignment.appends && !assignment.is_array) items = {joined({old.value(), items[0]}, "")};
  const bool keeps_export = state.exports_all == Truth::kNo || old.exported == Truth::kYes;
  state.put(name,
            {std::move(items), Truth::kYes, keeps_export ? old.exported : state.exports_all, assignment.is_array});
}

Outcome Interpreter::run_declaration(const Values& words, std::vector<Assignment> assignments, State state) {
  const std::string& command = words[0].text;
  const bool is_local = !is_one_of(command, {"export", "readonly"}) && context_.function_scope > 0;
  std::string options;
  Strings names = mapped(assignments, &Assignment::name);
  for (Value word : after(words, 1)) {
    const size_t length = word.may_split ? 0 : assignment_length(word.text);
    if (length > 0 && word.text[length - 2] != '+') {
      names.push_back(word.text.substr(0, length - 1));
      word.text.erase(0, length);
      assignments.push_back({names.back(), false, false, {word}});
    } else if (word.is_known() && is_name(word.text)) {
      names.push_back(word.text);
    } else {
      options += word.is_known() && word.text.starts_with('-') ? word.text : "...";
    }
  }
  if (names.empty() || options.find_first_not_of("-rxa") != std::string::npos || (command == "local" && !is_local)) {
    return give_up("`" + trim(command + " " + shorten(options, 20)) + "`", std::move(state));
  }
  for (const std::string& name : is_local ? names : Strings()) {
    const Variable outer = state.get(name);
    if (!state.hidden.at(context_.function_scope - 1).try_emplace(name, outer).second) continue;
    // It starts unset in bash, and with the outer value in dash.
    if (context_.is_bash && outer.exported == Truth::kNo && !outer.is_read_only) {
      state.put(name, {{}, Truth::kNo});
    } else {
      state.forget(name, "$" + name + ", a local variable without a value");
    }
  }
  for (Assignment& assignment : assignments) assign(std::move(assignment), state);
  for (const std::string& name : names) {
    spend(state.size() / 16);
    Variable variable = state.get(name);
    if (command == "export" || contains(options, "x")) variable.exported = Truth::kYes;
    variable.is_array |= contains(options, "a");
    variable.is_read_only |= command == "readonly" || contains(options, "r");
    state.put(name, std::move(variable));
  }
  return ended(Truth::kMaybe, std::move(state));
}

Outcome Interpreter::run_set(const Values& words, State state) {
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    if (words[i].is("--")) {
      state.arguments = after(words, i + 1);
      break;
    }
    const std::string name = contains(word, "o") && i + 1 < words.size() ? words[++i].text : "";
    if (!words[i].is_known() || word.size() < 2 || !contains("-+", word.substr(0, 1)) || contains(word, "k") ||
        name == "keyword") {
      return give_up("`set`", std::move(state));
    }
    if (contains(word, "a") || name == "allexport") state.exports_all = truth(word[0] == '-');
  }
  return printing(words.size() == 1 ? unknown("$(set)") : Value(), Truth::kYes, std::move(state));
}

Outcome Interpreter::run_shift(const Values& words, State state) {
  const auto count = words.size() == 1 ? 1 : parse_integer(all_known(words) ? words[1].text : "").value_or(-1);
  const auto certain = std::ranges::find_if(state.arguments, &Value::may_split) - state.arguments.begin();
  if (count >= 0 && count <= certain) {
    state.arguments = after(state.arguments, static_cast<size_t>(count));
    return ended(Truth::kYes, std::move(state));
  }
  state.arguments = {unknown_words("$@, which the script shifts", origins_of(state.arguments))};
  return printing(unknown("$(...)"), Truth::kMaybe, std::move(state));
}

Outcome Interpreter::run_unset(const Values& words, State state) {
  for (const Value& word : after(words, 1)) {
    const std::string& name = word.text;
    // Whether this uncovers what a local variable hides depends on the shell.
    const bool hides = std::ranges::any_of(state.hidden, [&](const auto& scope) { return scope.contains(name); });
    if (!word.is_known() || !is_name(name) || hides || state.functions.contains(name) || state.get(name).is_read_only) {
      return give_up("`unset`", std::move(state));
    }
    state.put(name, {{}, Truth::kNo});
  }
  return ended(Truth::kMaybe, std::move(state));
}

/// `read` and the like: each name among the words gets a value that is not known.
Outcome Interpreter::run_read(const Values& words, State state) {
  const std::string& command = words[0].text;
  Values named = after(words, 1);
  if (command == "getopts") named.resize(std::min<size_t>(named.size(), 2));
  if (!all_known(named)) return give_up("`" + command + "`", std::move(state));
  const unsigned origins = context_.input ? origins_of(*context_.input) & kHelmText : 0U;
  for (const Value& word : named + Values{known("REPLY"), known("OPTARG"), known("MAPFILE")}) {
    const size_t start = word.text.starts_with('-') ? std::min<size_t>(2, word.text.size()) : 0;
    const std::string name = word.text.substr(start, word.text.find('[') - start);
    if (is_name(name)) state.forget(name, "$" + name + ", which `" + command + "` sets", origins);
  }
  return ended(Truth::kMaybe, std::move(state));
}

}  // namespace driftgate::shell
