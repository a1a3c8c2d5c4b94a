#include "model/remedy.hpp"

#include <algorithm>

namespace driftgate {

Strings operator+(Strings words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string typed(const Strings& argv) {
  Strings words;
  for (const std::string& word : argv) words.push_back(word == kUsersWords ? '"' + word + '"' : shell_quote(word));
  return join(words, " ");
}

std::string typed(const Commands& commands) {
  std::string line;
  for (const Invocation& run : commands) line += (line.empty() ? "" : run.piped ? " | " : " && ") + typed(run.argv);
  return line;
}

Strings remedy_lines(const Remedies& remedies) {
  constexpr size_t kLabelWidth = 19;
  Strings lines;
  for (const auto& [label, prose, commands, aside] : remedies) {
    std::string line = label.empty() ? "" : label + ": ";
    if (!label.empty() || !lines.empty()) line.resize(std::max(line.size(), kLabelWidth), ' ');
    lines.push_back(line + trim(prose + " " + typed(commands)) + (aside.empty() ? "" : "  " + aside));
  }
  return lines;
}

}  // namespace driftgate
