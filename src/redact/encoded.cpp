#include "redact/encoded.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace driftgate::redact {
namespace {

constexpr size_t kGroup = 4;
constexpr size_t kShortestRun = 8;
constexpr size_t kShortestWrappedLine = 60;
/// Any long word decodes to something, and three bytes of that would match by chance.
constexpr size_t kShortestMatch = 4;

bool is_base64(char c) { return is_alphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_'; }

/// In the standard alphabet, and joined where it is wrapped. Moves `end` behind it.
std::string read_run(std::string_view text, size_t& end) {
  std::string run;
  for (size_t line = end;; line = end) {
    for (; end < text.size() && is_base64(text[end]); ++end)
      run += text[end] == '-' ? '+' : text[end] == '_' ? '/' : text[end];
    if (end - line < kShortestWrappedLine || end == text.size() || (text[end] != '\n' && text[end] != '\r')) return run;
    const size_t next = text.find_first_not_of(" \r\n", end);
    if (next == std::string_view::npos || !is_base64(text[next])) return run;
    end = next;
  }
}

bool has_match(const std::string& run, const TextSearch& search) {
  // The run may begin with something else, such as a path.
  for (size_t offset = 0; offset < kGroup; ++offset) {
    std::string groups = run.substr(offset);
    groups.resize((groups.size() + kGroup - 1) / kGroup * kGroup, 'A');
    if (std::ranges::any_of(find_also_in_base64(base64_decode(groups).value_or(""), search),
                            [](const Stretch& found) { return found.end - found.start >= kShortestMatch; }))
      return true;
  }
  return false;
}

}  // namespace

std::vector<Stretch> find_also_in_base64(std::string_view text, const TextSearch& search) {
  std::vector<Stretch> found = search(text);
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    const std::string run = read_run(text, end);
    // The base64 of a secret is all but certain to have a capital, and most words and hashes have none.
    const bool has_capital = std::ranges::any_of(run, [](char c) { return c >= 'A' && c <= 'Z'; });
    if (run.size() < kShortestRun || !has_capital || !has_match(run, search)) continue;
    end = std::min(text.find_first_not_of('=', end), text.size());
    found.push_back({start, end--});
  }
  return found;
}

}  // namespace driftgate::redact
