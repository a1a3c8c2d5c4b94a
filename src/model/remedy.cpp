#include "model/remedy.hpp"

namespace driftgate {

std::string typed(const Strings& argv) {
  return join(
      mapped(argv, [&](const std::string& word) { return word == kUsersWords ? '"' + word + '"' : shell_quote(word); }),
      " ");
}

std::string typed(const Commands& commands) {
  std::string line;
  for (const Invocation& run : commands) line += (line.empty() ? "" : run.piped ? " | " : " && ") + typed(run.argv);
  return line;
}

Strings remedy_lines(const Remedies& remedies) {
  constexpr size_t kLabelWidth = 19;
  Strings lines;
  for (const auto& [label, prose, commands, aside, promise, must_lift] : remedies) {
    std::string line = label.empty() ? "" : label + ": ";
    if (!label.empty() || !lines.empty()) line.resize(std::max(line.size(), kLabelWidth), ' ');
    lines.push_back(line + trim(prose + " " + typed(commands)) + (aside.empty() ? "" : "  " + aside));
  }
  return lines;
}

}  // namespace driftgate
