#include "base/diff.hpp"

#include <fmt/format.h>

#include <dtl/dtl.hpp>
#include <utility>

namespace driftgate {

std::vector<DiffLine> diff_lines(const Strings& before, const Strings& after) {
  dtl::Diff<std::string, Strings> diff(before, after);
  diff.compose();
  return mapped(diff.getSes().getSequence(), [](const auto& edit) {
    return DiffLine{edit.second.type == dtl::SES_COMMON ? ' '
                    : edit.second.type == dtl::SES_ADD  ? '+'
                                                        : '-',
                    edit.first};
  });
}

// Within a change, the removed lines come first, as people expect of a diff.
Strings unified_hunks(const Strings& before, const Strings& after) {
  constexpr size_t kContext = 3;
  std::vector<DiffLine> lines = diff_lines(before, after);
  std::vector<bool> shown(lines.size() + kContext + 1);
  for (auto run = lines.begin(); run != lines.end();) {
    const auto end = std::ranges::find(run, lines.end(), ' ', &DiffLine::mark);
    std::stable_partition(run, end, [](const DiffLine& line) { return line.mark == '-'; });
    if (run != end)
      std::fill(shown.begin() + std::max<ptrdiff_t>(run - lines.begin() - ptrdiff_t{kContext}, 0),
                shown.begin() + (end - lines.begin()) + kContext, true);
    run = end == lines.end() ? end : end + 1;
  }
  Strings hunks;
  size_t old_line = 0;
  size_t new_line = 0;
  for (size_t i = 0; i < lines.size();) {
    const auto [old_start, new_start] = std::pair(old_line, new_line);
    const bool is_shown = shown[i];
    Strings body;
    for (; i < lines.size() && shown[i] == is_shown; ++i) {
      old_line += lines[i].mark == '+' ? 0 : 1;
      new_line += lines[i].mark == '-' ? 0 : 1;
      if (is_shown) body.push_back(lines[i].mark + lines[i].text);
    }
    if (!is_shown) continue;
    const auto range = [](size_t start, size_t end) {
      return fmt::format("{},{}", end > start ? start + 1 : start, end - start);
    };
    hunks.push_back("@@ -" + range(old_start, old_line) + " +" + range(new_start, new_line) + " @@");
    append(hunks, std::move(body));
  }
  return hunks;
}

}  // namespace driftgate
