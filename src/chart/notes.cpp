#include "chart/notes.hpp"

namespace driftgate::chart {
namespace {

constexpr size_t kLongestHeading = 80;

/// Of "From 3.x to 4.0.0", that is 4.0.0. Later minor versions are no news of the major.
std::optional<Version> last_version_in(std::string heading) {
  std::ranges::replace_if(heading, [](char c) { return !is_alphanumeric(c) && c != '.'; }, ' ');
  std::optional<Version> last;
  std::string before;
  for (const std::string& word : split_words(lowercase(heading))) {
    const bool may_be_one = contains(word, ".") || word.starts_with('v') || is_one_of(before, {"to", "version"});
    const auto version =
        may_be_one && !word.ends_with('.') ? parse_version(replace_all(word, ".x", ".0")) : std::nullopt;
    if (version) last = version;
    before = word;
  }
  return last;
}

}  // namespace

std::vector<Notes> notes_on_majors(const ChartFiles& files, const Version& from, const Version& to) {
  std::vector<Notes> found;
  for (const auto& [path, text] : files.by_path) {
    if (path.starts_with("charts/") || !lowercase(path).ends_with(".md")) continue;
    Notes notes{path};
    bool is_code = false;
    for (const std::string& line : split(text, '\n')) {
      is_code ^= line.starts_with("```");
      const auto version = !is_code && line.starts_with('#') ? last_version_in(line) : std::nullopt;
      if (version && version->major > from.major && version->major <= to.major && version->minor == 0 &&
          version->patch == 0)
        notes.headings.push_back(shorten(trim(line.substr(line.find_first_not_of('#'))), kLongestHeading));
    }
    if (!notes.headings.empty()) found.push_back(std::move(notes));
  }
  return found;
}

}  // namespace driftgate::chart
