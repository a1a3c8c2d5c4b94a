#pragma once

#include "base/text.hpp"

namespace driftgate::inline base {

/// A line that both texts have (' '), that only the first has ('-'), or only the second ('+').
struct DiffLine {
  char mark = ' ';
  std::string text;
};

std::vector<DiffLine> diff_lines(const Strings& before, const Strings& after);

/// The hunks of a unified diff, each with its @@ line and three lines around each change.
Strings unified_hunks(const Strings& before, const Strings& after);

}  // namespace driftgate::inline base
