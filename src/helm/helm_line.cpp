#include "helm/helm_line.hpp"

namespace driftgate::helm {
namespace {

class HelmLineReader {
 public:
  explicit HelmLineReader(HelmLine& line) : line_(line), words_(line.run.words) {}

  void read() {
    while (next_ < words_.size()) {
      const shell::ShellWord& word = words_[next_++];
      if (word == shell::ShellWord{"--"}) break;
      // Of an unknown word only the beginning is known, and that may not be the whole name.
      const bool is_long = word.text.starts_with("--");
      if (word.text.size() < 2 || word.text[0] != '-' || (is_long && !word.is_known() && !contains(word.text, "="))) {
        line_.arguments.push_back(word);
      } else if (is_long) {
        read_long(word);
      } else {
        read_letters(word);
      }
    }
    while (next_ < words_.size()) line_.arguments.push_back(words_[next_++]);
  }

 private:
  static shell::ShellWord from(const shell::ShellWord& word, size_t start) {
    return {word.text.substr(start), word.unresolved, word.may_split, word.pipeline};
  }

  void add_bare(const std::string& name, bool needs_value) {
    if (!needs_value) return line_.flags.push_back({name, {"true"}});
    if (next_ < words_.size()) return line_.flags.push_back({name, words_[next_++]});
    line_.lacks_value = name;
  }

  void read_long(const shell::ShellWord& word) {
    const size_t sign = word.text.find('=');
    if (sign != std::string::npos) return line_.flags.push_back({word.text.substr(0, sign), from(word, sign + 1)});
    const HelmFlag* known = find_helm_flag(word.text);
    add_bare(word.text, known != nullptr && known->needs_value());
  }

  const HelmFlag* flag_of(char letter) const {
    // Other subcommands give some letters a meaning of their own.
    if (line_.starts_with({"search"}) && letter == 'l') return nullptr;
    if (line_.starts_with({"registry"}) && (letter == 'u' || letter == 'p')) {
      return find_helm_flag(letter == 'u' ? "--username" : "--password");
    }
    const auto found = std::ranges::find(helm_flags(), letter, &HelmFlag::letter);
    return found == helm_flags().end() ? nullptr : &*found;
  }

  /// "-if x.yaml", "-nlab", "-n=lab".
  void read_letters(const shell::ShellWord& word) {
    for (size_t i = 1; i < word.text.size(); ++i) {
      const HelmFlag* known = flag_of(word.text[i]);
      const std::string name = known != nullptr ? std::string(known->name) : std::string{'-', word.text[i]};
      const bool needs_value = known != nullptr && known->needs_value();
      const bool has_more = i + 1 < word.text.size() || !word.is_known();
      if (word.text.compare(i + 1, 1, "=") == 0) return line_.flags.push_back({name, from(word, i + 2)});
      if (needs_value && has_more) return line_.flags.push_back({name, from(word, i + 1)});
      add_bare(name, needs_value);
    }
    if (!word.is_known()) line_.arguments.push_back(word);
  }

  HelmLine& line_;
  const shell::ShellCommand& words_;
  size_t next_ = 0;
};

}  // namespace

Error depends_on(const std::string& what, const shell::ShellWord& word) {
  return Error(what + " depends on " + word.unresolved);
}

std::optional<shell::ShellWord> HelmLine::flag(std::string_view name) const {
  const auto found = std::find_if(flags.rbegin(), flags.rend(), [&](const Flag& given) { return given.name == name; });
  return found == flags.rend() ? std::nullopt : std::optional(found->value);
}

bool HelmLine::has_switch(std::string_view name) const {
  const auto value = flag(name);
  if (value && !value->is_known()) throw depends_on(std::string(name), *value);
  return value && parse_switch(value->text).value_or(false);
}

std::optional<shell::ShellWord> HelmLine::argument(size_t index) const {
  return index < arguments.size() ? std::optional(arguments[index]) : std::nullopt;
}

bool HelmLine::starts_with(Keys words) const {
  return arguments.size() >= words.size() && std::equal(words.begin(), words.end(), arguments.begin(),
                                                        [](std::string_view word, const shell::ShellWord& given) {
                                                          return given.is_known() && word == given.text;
                                                        });
}

bool HelmLine::only_reads() const {
  const auto is_on = [&](std::string_view name, Keys off) {
    const auto value = flag(name);
    return value && value->is_known() && !is_one_of(value->text, off);
  };
  if (arguments.empty() || is_on("--help", {"false"}) || is_on("--dry-run", {"none", "false", ""})) return true;
  // Unknown words before the subcommand are most likely flags.
  const auto known = std::ranges::find_if(arguments, &shell::ShellWord::is_known);
  return known != arguments.end() &&
         is_one_of(known->text,
                   {"repo",     "registry",   "search",     "show",         "inspect", "pull",    "fetch", "list",
                    "ls",       "history",    "hist",       "status",       "get",     "version", "env",   "help",
                    "template", "lint",       "dependency", "dependencies", "dep",     "package", "push",  "verify",
                    "create",   "completion", "plugin",     "test",         "diff"});
}

bool HelmLine::may_upgrade() const {
  return !only_reads() && (starts_with({"upgrade"}) || !arguments.front().is_known());
}

HelmLine parse_helm_line(shell::HelmRun run) {
  HelmLine line{.run = std::move(run)};
  for (const HelmFlag& flag : helm_flags()) {
    const auto set = line.run.environment.find(std::string(flag.variable));
    if (set == line.run.environment.end() || set->second == shell::ShellWord{}) continue;
    // Helm ignores a variable that it cannot read.
    if (set->second.is_known() && !flag.accepts(set->second.text)) continue;
    line.flags.push_back({std::string(flag.name), set->second, set->first});
  }
  HelmLineReader(line).read();
  return line;
}

}  // namespace driftgate::helm
