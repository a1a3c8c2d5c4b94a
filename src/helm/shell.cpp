#include "helm/shell.hpp"

#include <map>
#include <utility>

#include "base/text.hpp"

namespace driftgate {
namespace {

constexpr int kDeepestSubstitution = 32;

bool is_name_character(char c) { return is_alphanumeric(c) || c == '_'; }

class ScriptReader {
 public:
  ScriptReader(std::string_view script, const VariableLookup& environment) : rest_(script), environment_(environment) {}

  std::vector<ShellCommand> read() {
    read_commands('\0');
    return std::move(commands_);
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Takes the text before `end`, and `end` too.
  std::string take_through(char end) {
    std::string taken(rest_.substr(0, rest_.find(end)));
    rest_.remove_prefix(std::min(taken.size() + 1, rest_.size()));
    return taken;
  }

  char take_one() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void read_commands(char closer) {
    ShellCommand command;
    bool chained = false;  // After && or ||, so it may not run.
    const auto finish = [&](bool next_is_chained) {
      if (!command.empty()) add(std::exchange(command, {}), chained);
      chained = next_is_chained;
    };
    while (!rest_.empty() && !take({&closer, 1})) {
      if (take(" ") || take("\t") || take("\r") || take("\\\n") || take("\\\r\n")) continue;
      if (take("#")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (take("\n")) {
        finish(chained && command.empty());
        skip_here_documents();
      } else if (take("&&") || take("||")) {
        finish(true);
      } else if (read_redirection(closer)) {
        continue;
      } else if (take(";") || take("|") || take("&")) {
        finish(false);
      } else if (take("(")) {
        finish(false);
        ++subshells_;
      } else if (take(")")) {
        finish(false);
        subshells_ = std::max(subshells_ - 1, 0);  // A pattern of `case` ends with one too.
      } else {
        read_word(command, closer);
      }
    }
    finish(false);
  }

  bool read_redirection(char closer) {
    const size_t sign = rest_.find_first_not_of("0123456789&");
    if (sign > 1 || !contains("<>", rest_.substr(sign, 1))) return false;
    const bool here_document = rest_.substr(sign).starts_with("<<") && !rest_.substr(sign).starts_with("<<<");
    rest_.remove_prefix(std::min(rest_.find_first_not_of(here_document ? "<- " : "<>& ", sign), rest_.size()));
    ShellCommand target;
    read_word(target, closer);
    if (here_document && !target.empty()) here_documents_.push_back(target.front().text);
    return true;
  }

  void skip_here_documents() {
    for (const std::string& delimiter : std::exchange(here_documents_, {})) {
      while (!rest_.empty() && trim(take_through('\n')) != delimiter) {
      }
    }
  }

  /// One word, or several where an unquoted variable holds several.
  void read_word(ShellCommand& command, char closer) {
    ShellWord word;
    bool quoted = false;
    bool in_quotes = false;
    while (!rest_.empty() && (in_quotes || (rest_[0] != closer && !contains(" \t\r\n;&|()<>", rest_.substr(0, 1))))) {
      if (take("\"")) {
        in_quotes = !in_quotes;
        quoted = true;
      } else if (!in_quotes && take("'")) {
        word.text += take_through('\'');
        quoted = true;
      } else if (take("\\\n") || take("\\\r\n")) {
        continue;
      } else if (rest_[0] == '$' || rest_[0] == '`') {
        const ShellWord value = read_expansion();
        if (word.is_known()) word.unresolved = value.unresolved;
        const bool splits = !in_quotes && !assigned_name(word);
        const Strings pieces = splits ? split_words(value.text) : Strings{value.text};
        for (size_t i = 0; i < pieces.size(); ++i) {
          if (i > 0) command.push_back(std::exchange(word, {}));
          word.text += pieces[i];
        }
      } else {
        if (rest_.size() > 1 && (!in_quotes || contains("\"\\$`", rest_.substr(1, 1)))) take("\\");
        word.text += take_one();
      }
    }
    if (assigned_name(word) && take("(")) {
      take_through(')');
      word.unresolved = "an array";
    }
    if (quoted || !word.text.empty() || !word.is_known()) command.push_back(std::move(word));
  }

  ShellWord read_expansion() {
    if (take("$((")) {
      take_through(')');
      take(")");
      return {.unresolved = "$((...))"};
    }
    if (const bool backquote = take("`"); backquote || take("$(")) {
      if (++substitutions_ < kDeepestSubstitution) read_commands(backquote ? '`' : ')');
      --substitutions_;
      return {.unresolved = "$(...)"};
    }
    take("$");
    const bool braced = take("{");
    std::string name;
    while (!rest_.empty() && is_name_character(rest_[0])) name += take_one();
    if (braced) return expand(name, take_braced());
    if (name.empty() && (take("@") || take("*") || take("?") || take("#"))) return {.unresolved = "$@"};
    return name.empty() ? ShellWord{"$"} : expand(name, "");
  }

  std::string take_braced() {
    std::string text;
    for (int depth = 1; !rest_.empty();) {
      const char c = take_one();
      depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      if (depth == 0) break;
      text += c;
    }
    return text;
  }

  std::optional<ShellWord> variable(const std::string& name) const {
    if (const auto assigned = variables_.find(name); assigned != variables_.end()) return assigned->second;
    const auto value = environment_(name);
    return value ? std::optional(ShellWord{*value}) : std::nullopt;
  }

  /// ${name}, ${name:-default}, ${name:=default}, ${name:+other} and ${name:?message}.
  ShellWord expand(const std::string& name, const std::string& modifier) {
    ShellWord unknown{.unresolved = "$" + name};
    const auto value = variable(name);
    if (value && !value->is_known()) return unknown;
    const size_t sign = modifier.starts_with(':') ? 1 : 0;
    if (modifier.size() <= sign || modifier[sign] == '?') return value.value_or(unknown);
    if (!contains("-=+", modifier.substr(sign, 1)) || is_digits(name)) return unknown;

    const bool is_set = value && (sign == 0 || !value->text.empty());
    if (is_set != (modifier[sign] == '+')) return is_set ? *value : ShellWord{};
    const ShellWord operand = read_operand("\"" + replace_all(modifier.substr(sign + 1), "\"", "") + "\"");
    if (modifier[sign] == '=') variables_[name] = operand;
    return operand;
  }

  ShellWord read_operand(const std::string& quoted) {
    const std::string_view outer = std::exchange(rest_, quoted);
    ShellCommand words;
    if (++substitutions_ < kDeepestSubstitution) read_word(words, '\0');
    --substitutions_;
    rest_ = outer;
    return words.empty() ? ShellWord{.unresolved = "${...}"} : words.front();
  }

  static std::optional<std::string> assigned_name(const ShellWord& word) {
    const auto end = std::ranges::find_if_not(word.text, is_name_character);
    const std::string_view after(end, word.text.end());
    if (end == word.text.begin() || !(after.starts_with('=') || after.starts_with("+="))) return std::nullopt;
    return std::string(word.text.begin(), end);
  }

  /// Takes the reserved words from the front of a command, and counts the blocks that they open and close.
  void take_keywords(ShellCommand& command) {
    while (!command.empty()) {
      const std::string first = command.front().text;
      if (is_one_of(first, {"if", "case", "while", "until", "for", "{"})) {
        ++blocks_;
      } else if (is_one_of(first, {"fi", "esac", "done", "}"})) {
        blocks_ = std::max(blocks_ - 1, 0);
      } else if (!is_one_of(first, {"then", "else", "elif", "do", "!", "function"})) {
        break;
      }
      command.erase(command.begin());
      if (command.empty()) break;
      if (first == "for") forget(command.front().text);
      if (first == "function") command.erase(command.begin());
    }
  }

  void forget(const std::string& name) { variables_[name] = {.unresolved = "$" + name}; }

  void add(ShellCommand command, bool chained) {
    take_keywords(command);
    const auto program = std::ranges::find_if(command, [](const ShellWord& word) { return !assigned_name(word); });
    if (program != command.end() && !is_one_of(program->text, {"export", "readonly", "local", "declare", "typeset"})) {
      if (is_one_of(program->text, {"read", "unset", "getopts", "mapfile", "readarray"})) {
        std::for_each(program + 1, command.end(), [&](const ShellWord& word) { forget(word.text); });
      }
      commands_.push_back(std::move(command));
      return;
    }
    const bool always_runs = blocks_ == 0 && subshells_ == 0 && substitutions_ == 0 && !chained;
    for (const ShellWord& word : command) {
      const auto name = assigned_name(word);
      if (!name) continue;
      const bool certain = always_runs && word.text[name->size()] == '=';
      variables_[*name] = {word.text.substr(name->size() + 1), certain ? word.unresolved : "$" + *name};
    }
  }

  std::string_view rest_;
  const VariableLookup& environment_;
  std::map<std::string, ShellWord> variables_;
  std::vector<ShellCommand> commands_;
  Strings here_documents_;
  int blocks_ = 0;
  int subshells_ = 0;
  int substitutions_ = 0;
};

}  // namespace

std::vector<ShellCommand> read_shell_script(std::string_view script, const VariableLookup& environment) {
  return ScriptReader(script, environment).read();
}

}  // namespace driftgate
