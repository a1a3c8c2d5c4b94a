#include "chart/ignore.hpp"

#include <fnmatch.h>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace driftgate {

IgnoreRules::IgnoreRules(const std::string& text) : patterns_{"templates/.?*"} {
  for (const std::string& line : split(to_utf8(text), '\n')) {
    const std::string pattern = trim(line);
    if (pattern.empty() || pattern.starts_with('#')) continue;
    if (contains(pattern, "**")) throw Error(".helmignore has " + pattern + ", and Helm refuses **", "Use a single *.");
    patterns_.push_back(pattern);
  }
}

bool IgnoreRules::ignores(const std::string& path, bool is_folder) const {
  return std::ranges::any_of(patterns_, [&](std::string pattern) {
    // Unlike git's, Helm's `!` ignores all that does not match.
    const bool negated = pattern.starts_with('!');
    if (negated) pattern.erase(0, 1);
    const bool folders_only = pattern.ends_with('/');
    if (folders_only) pattern.pop_back();
    const std::string subject = contains(pattern, "/") ? path : path.substr(path.rfind('/') + 1);
    if (pattern.starts_with('/')) pattern.erase(0, 1);
    return negated != ((is_folder || !folders_only) && fnmatch(pattern.c_str(), subject.c_str(), FNM_PATHNAME) == 0);
  });
}

}  // namespace driftgate
