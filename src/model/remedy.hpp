#pragma once

#include "base/text.hpp"

namespace driftgate {

/// Stands in a command for the words that the user has to supply.
inline constexpr std::string_view kUsersWords = "...";

/// One run of a program.
struct Invocation {
  Strings argv;
  bool piped = false;  ///< It reads the output of the one before. Otherwise it runs once that one has succeeded.

  bool operator==(const Invocation&) const = default;
};
using Commands = std::vector<Invocation>;

/// One way out of a finding. Without a label, it continues the way before it.
struct Remedy {
  std::string label;
  std::string prose;
  Commands commands;
  std::string aside;  ///< A remark after the commands.
};
using Remedies = std::vector<Remedy>;

/// As it is typed into a POSIX shell. Nothing else quotes a word.
std::string typed(const Strings& argv);
std::string typed(const Commands& commands);

/// A line of plain text for each, with the labels aligned.
Strings remedy_lines(const Remedies& remedies);

}  // namespace driftgate
