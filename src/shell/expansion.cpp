#include "shell/interpreter.hpp"

namespace driftgate::shell {
namespace {

Variable item_of(const Values& items, size_t index) {
  for (size_t i = 0; i <= index && i < items.size(); ++i) {
    if (items[i].may_split) return any_variable(items[i].unresolved, origins_of(items));
  }
  if (index < items.size()) return {{items[index]}};
  return {{}, Truth::kNo};
}

Value count_of_items(const Values& items) {
  const auto open = std::ranges::find_if(items, &Value::may_split);
  return open == items.end() ? known(std::to_string(items.size())) : unknown(open->unresolved, origins_of(items));
}

Variable list_of(Values items) {
  const Truth set = count_of_items(items).is_known() ? truth(!items.empty()) : Truth::kMaybe;
  return {std::move(items), set};
}

Variable parameter(const Part& part, const State& state) {
  const std::string& name = part.text;
  if (name == "@" || name == "*") return list_of(state.arguments);
  if (name == "#") return {{count_of_items(state.arguments)}};
  if (name == "0") return {{state.script}};
  if (const auto number = is_digits(name) ? parse_integer(name) : std::nullopt; number > 0) {
    return item_of(state.arguments, static_cast<size_t>(*number - 1));
  }
  if (name == "?" && state.has_succeeded) return {{known("0")}};
  if (!is_name(name)) return any_variable("$" + name);
  Variable variable = state.get(name);
  if (part.subscript.empty()) return variable.items.empty() ? Variable{{}, Truth::kNo} : variable;
  if (part.subscript == "@" || part.subscript == "*") {
    if (variable.set == Truth::kYes || variable.items.empty()) return list_of(std::move(variable.items));
    return {{unknown_words(variable.value().unresolved, origins_of(variable.items))}, variable.set};
  }
  if (part.subscript == "0" && variable.set == Truth::kYes) return item_of(variable.items, 0);
  return any_variable("$" + name + ", an array", origins_of(variable.items));
}

bool is_list(const Part& part) { return is_one_of(part.subscript.empty() ? part.text : part.subscript, {"@", "*"}); }

/// Whether it may give several words, even in quotes.
bool has_list(const Part& part) {
  const bool is_joined = part.quoted && (part.text == "*" || part.subscript == "*");
  return part.kind == Part::Kind::kParameter &&
         ((is_list(part) && !is_joined && part.operation != "length") || std::ranges::any_of(part.operand, has_list));
}

bool is_one_part(const Word& word) {
  return word.size() == 1 && (word[0].operand.empty() || is_one_part(word[0].operand));
}

Piece::Kind kind_of(const Part& part) { return part.quoted ? Piece::Kind::kQuoted : Piece::Kind::kExpanded; }

Value separators_of(const State& state) {
  const Variable separators = state.get("IFS");
  return separators.items.empty() ? known(" \t\n") : separators.value();
}

Pieces pieces_of(const Part& part, const Variable& variable, const State& state) {
  if (!is_list(part)) return {{kind_of(part), variable.value()}};
  const Value separators = separators_of(state);
  const bool has_spaces = separators.is_known() && separators.text.starts_with(' ');
  if (part.quoted && (part.text == "*" || part.subscript == "*")) {
    if (separators.is_known()) return {{kind_of(part), joined(variable.items, separators.text.substr(0, 1))}};
    return {{kind_of(part), unknown(separators.unresolved, origins_of(variable.items))}};
  }
  Pieces pieces;
  for (const Value& item : variable.items) {
    // Its text counts only where the word is not split.
    const bool is_certain = has_spaces && !item.may_split;
    if (!pieces.empty()) pieces.push_back({Piece::Kind::kGap, is_certain ? known(" ") : unknown("$@")});
    pieces.push_back({kind_of(part), item});
    if (item.may_split && !part.quoted) pieces.back().value = unknown_words(item.unresolved, origins_of(item));
  }
  return pieces;
}

/// The FILE of $(< FILE), or null.
const Word* file_read_by(const Statement& commands) {
  if (commands.children.size() != 1) return nullptr;
  const Statement& only = commands.children[0];
  const bool is_bare = only.kind == Statement::Kind::kSimple && only.words.empty() && only.redirections.size() == 1;
  if (!is_bare || only.redirections[0].sign != "<" || only.redirections[0].descriptor != 0) return nullptr;
  return only.redirections[0].target.get();
}

Value as_substituted(Value output) {
  std::string& end = output.is_known() ? output.text : output.ending;
  end.erase(end.find_last_not_of('\n') + 1);
  if (output.is_known()) return output;
  Value value = unknown("the output of a command", origins_of(output));
  value.ending = std::move(output.ending);
  if (output.text.empty()) value.pipeline = std::move(output.pipeline);
  return value;
}

}  // namespace

Pieces Interpreter::expand(const Word& word, State& state, bool is_assignment) {
  descend();
  Pieces pieces;
  for (const Part& part : word) {
    const size_t before = pieces.size();
    const auto add = [&](Value value) { pieces.push_back({kind_of(part), std::move(value)}); };
    switch (part.kind) {
      case Part::Kind::kText:
        pieces.push_back({part.quoted ? Piece::Kind::kQuoted : Piece::Kind::kBare, known(part.text)});
        break;
      case Part::Kind::kEscapes:
        add(context_.is_bash && part.operation.empty() ? known(part.text) : unknown("$'...'"));
        break;
      case Part::Kind::kTilde: {
        const bool expands = is_assignment || &part == word.data() || (context_.is_bash && assignment_length(word) > 0);
        pieces.push_back({Piece::Kind::kQuoted, expands ? unknown("the home directory") : known("~")});
        break;
      }
      case Part::Kind::kParameter:
        append(pieces, expand_parameter(part, state));
        break;
      case Part::Kind::kOutput:
        if (const Word* path = file_read_by(*part.commands); path != nullptr && context_.is_bash) {
          add(as_substituted(content_of(text_of(expand(*path, state)), state)));
        } else {
          add(as_substituted(output_of(*part.commands, state)));
        }
        if (!doubt_.empty()) pieces.back().value = unknown(doubt_, origins_of(pieces.back().value));
        break;
      case Part::Kind::kPipe:
        add(unknown("<(...)", origins_of(output_of(*part.commands, state))));
        break;
      case Part::Kind::kArithmetic:
        add(expand_arithmetic(part.operand, state));
        break;
      case Part::Kind::kArray:
        add(unknown("an array", origins_of(expand_all(part.commands->words, state))));
        break;
    }
    for (size_t i = before; i < pieces.size(); ++i) {
      spend(2 * sizeof(Piece) + 4 * (pieces[i].value.text.size() + pieces[i].value.ending.size()));
    }
  }
  --depth_;
  return pieces;
}

Values Interpreter::expand_all(const std::vector<Word>& words, State& state) {
  Values all;
  for (const Word& word : words) {
    const Pieces pieces = expand(word, state);
    Values fields = fields_of(pieces, separators_of(state), context_.is_bash);
    // Shells disagree on how a list joins the text beside it.
    if (!is_one_part(word) && std::ranges::any_of(word, has_list)) {
      fields = {unknown_words("a list within a word", origins_of(fields))};
    }
    spend(4 * size_of(fields));
    append(all, std::move(fields));
  }
  return all;
}

Pieces Interpreter::expand_parameter(const Part& part, State& state) {
  Variable variable = parameter(part, state);
  if (!doubt_.empty())
    variable = any_variable("$" + part.text + ", which " + doubt_ + " may set", origins_of(variable.items));
  spend(size_of(variable.items));
  const std::string& operation = part.operation;
  Pieces own = pieces_of(part, variable, state);
  if (contains_any(operation, {"-", "+", "="})) return expand_default(part, variable, std::move(own), state);
  // The shell may end here, and with it what a substitution prints.
  if (variable.set != Truth::kYes || operation.ends_with('?')) extend(state.output, unknown("$" + part.text));
  if (operation.empty() || operation.ends_with('?')) return own;
  if (operation == "length" && is_list(part)) return {{kind_of(part), count_of_items(variable.items)}};

  // The operand is not expanded in every case.
  State used = state;
  spend(4 * used.size());
  const Value pattern = pattern_of(expand(part.operand, used));
  state.merge(used);
  const Value value = variable.value();
  if (!is_list(part) && contains_any(operation, {"#", "%"})) {
    spend(std::min<size_t>(value.text.size() * value.text.size() * pattern.text.size() / 8, 10'000'000));
    if (auto rest = trimmed(value, operation, pattern)) return {{kind_of(part), known(std::move(*rest))}};
  }
  Value result = unknown(value.is_known() ? "${" + part.text + "...}" : value.unresolved,
                         origins_of(variable.items) | origins_of(pattern));
  result.may_split = is_list(part);
  return {{kind_of(part), std::move(result)}};
}

/// ${name:-operand}, ${name:=operand} and ${name:+operand}, with or without the colon.
Pieces Interpreter::expand_default(const Part& part, const Variable& variable, Pieces own, State& state) {
  Truth has_value = variable.set;
  const Value value = text_of(own);
  if (part.operation[0] == ':' && has_value != Truth::kNo && value.text.empty()) {
    has_value = value.is_known() ? Truth::kNo : Truth::kMaybe;
  }
  // Shells disagree on whether a list of nothing, or of empty words, has a value.
  const bool is_plainly_empty = variable.items.empty() && (part.operation == ":-" || !part.subscript.empty());
  if (is_list(part) && trim(value.text).empty() && !is_plainly_empty) has_value = Truth::kMaybe;
  const bool is_alternative = part.operation.ends_with('+');
  if (is_alternative) own = is_list(part) && is_plainly_empty ? Pieces() : Pieces{{kind_of(part), {}}};
  const Truth uses_operand = is_alternative ? has_value : negated(has_value);
  if (uses_operand == Truth::kNo) return own;

  State used = state;
  spend(4 * used.size());
  Pieces pieces = expand(part.operand, used);
  for (Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::kBare) piece.kind = Piece::Kind::kExpanded;
  }
  if (pieces.empty()) pieces = {{kind_of(part), {}}};
  if (part.operation.ends_with('=')) {
    pieces = {{kind_of(part), text_of(pieces)}};
    assign({part.text, false, false, {pieces[0].value}}, used);
  }
  if (uses_operand == Truth::kYes) {
    state = std::move(used);
    return pieces;
  }
  state.merge(used);
  Value result =
      unknown(value.is_known() ? "$" + part.text : value.unresolved, origins_of(value) | origins_of(text_of(pieces)));
  result.may_split = is_list(part) || std::ranges::any_of(part.operand, is_list);
  return {{kind_of(part), std::move(result)}};
}

Value Interpreter::expand_arithmetic(const Word& word, State& state) {
  const Pieces pieces = expand(word, state);
  std::string names;
  for (const Piece& piece : pieces) names += piece.value.is_known() ? piece.value.text : " ";
  for (const char* comparison : {"==", "!="}) names = replace_all(names, comparison, " ");
  const bool assigns = contains_any(names, {"++", "--", "<<=", ">>="}) ||
                       contains(replace_all(replace_all(names, "<=", " "), ">=", " "), "=");
  std::ranges::replace_if(names, std::not_fn(is_name_character), ' ');
  for (const std::string& name : assigns ? split_words(names) : Strings()) {
    spend(4 * sizeof(Variable));
    if (is_name(name)) state.forget(name, "$" + name + ", which the script computes");
  }
  return unknown("$((...))");
}

Interpreter::Assignment Interpreter::expand_assignment(const Word& word, State& state) {
  const size_t length = assignment_length(word);
  const bool appends = word[0].text[length - 2] == '+';
  Assignment assignment{word[0].text.substr(0, length - (appends ? 2 : 1)), appends};
  assignment.is_array = word.back().kind == Part::Kind::kArray;
  if (assignment.is_array) {
    const std::vector<Word>& items = word.back().commands->words;
    assignment.items = expand_all(items, state);
    if (std::ranges::any_of(items, [](const Word& item) { return item[0].text.starts_with('['); })) doubt("an array");
    return assignment;
  }
  Pieces pieces = expand(word, state, true);
  pieces[0].value.text.erase(0, length);
  Value value = text_of(pieces);
  if (is_one_of(value.unresolved, {"the output of a command", "$((...))"})) {
    value.unresolved = "$" + assignment.name + ", which the script computes";
  }
  assignment.items = {std::move(value)};
  return assignment;
}

}  // namespace driftgate::shell
