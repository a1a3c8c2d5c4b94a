#include "base/diff.hpp"

#include <fmt/format.h>

#include <tuple>
#include <utility>

namespace driftgate::inline base {

// Myers' algorithm. The one library for it that distributions have, dtl, does not compile with current compilers.
std::vector<DiffLine> diff_lines(const Strings& before, const Strings& after) {
  constexpr size_t kMostEdits = 1500;  // Past that, the rest of one text replaces the rest of the other.
  // reach[d][a]: the line of `before` that d edits get to, of which `a` add a line.
  std::vector<std::vector<size_t>> reach;
  const auto adds = [&](size_t d, size_t a) { return a == d || (a > 0 && reach[d - 1][a - 1] > reach[d - 1][a]); };
  const auto start = [&](size_t d, size_t a) {
    return d == 0 ? 0 : adds(d, a) ? reach[d - 1][a - 1] : reach[d - 1][a] + 1;
  };
  size_t edits = 0;
  size_t added = 0;
  size_t covered = 0;
  for (size_t d = 0; d <= kMostEdits && (d == 0 || covered < before.size() + after.size()); ++d) {
    reach.emplace_back(d + 1);
    for (size_t a = 0; a <= d; ++a) {
      size_t x = start(d, a);
      size_t y = x + 2 * a - d;
      for (; x < before.size() && y < after.size() && before[x] == after[y]; ++y) ++x;
      reach[d][a] = x;
      if (x <= before.size() && y <= after.size() && x + y > covered)
        std::tie(edits, added, covered) = std::tuple(d, a, x + y);
    }
  }
  std::vector<DiffLine> lines;
  for (size_t y = after.size(); y > covered - reach[edits][added];) lines.push_back({'+', after[--y]});
  for (size_t x = before.size(); x > reach[edits][added];) lines.push_back({'-', before[--x]});
  for (;; --edits) {
    const size_t first = start(edits, added);
    for (size_t x = reach[edits][added]; x > first;) lines.push_back({' ', before[--x]});
    if (edits == 0) return {lines.rbegin(), lines.rend()};
    const bool is_added = adds(edits, added);
    lines.push_back(is_added ? DiffLine{'+', after[first + 2 * added - edits - 1]} : DiffLine{'-', before[first - 1]});
    added -= is_added ? 1 : 0;
  }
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

}  // namespace driftgate::inline base
