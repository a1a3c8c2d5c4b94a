#include "chart/ignore.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"

// Patterns are those of Go's filepath.Match. fnmatch will not do: it reads [!a] and [[:alpha:]] otherwise, and takes a
// byte for a character.

namespace driftgate::chart {
namespace {

/// One character of UTF-8, from the front of `text`, which is not empty.
char32_t take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(first));
  const bool is_wide = length >= 2 && length <= std::min(text.size(), size_t{4});
  char32_t character = is_wide ? first & (0x7FU >> length) : first;
  for (size_t i = 1; is_wide && i < length; ++i)
    character = character << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  text.remove_prefix(is_wide ? length : 1);
  return character;
}

}  // namespace

IgnoreRules::IgnoreRules(const std::string& text) : rules_{parse("templates/.?*")} {
  for (const std::string& line : split(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), '\n')) {
    const std::string pattern = trim(line);
    if (pattern.empty() || pattern.starts_with('#')) continue;
    if (contains(pattern, "**")) throw Error(".helmignore has " + pattern + ", and Helm refuses **", "Use a single *.");
    rules_.push_back(parse(pattern));
  }
}

IgnoreRules::Rule IgnoreRules::parse(const std::string& line) {
  std::string_view rest = line;
  const auto take = [&](char wanted) {
    const bool is_next = rest.starts_with(wanted);
    if (is_next) rest.remove_prefix(1);
    return is_next;
  };
  const auto take_literal = [&](bool in_brackets) {
    const bool is_escaped = take('\\');
    if (rest.empty() || (in_brackets && !is_escaped && (rest[0] == '-' || rest[0] == ']')))
      throw Error(".helmignore has the malformed pattern " + line, "Correct it.");
    return take_character(rest);
  };
  Rule rule{.is_negated = take('!'), .folders_only = rest.ends_with('/')};
  if (rule.folders_only) rest.remove_suffix(1);
  rule.has_folder = take('/') || contains(rest, "/");
  while (!rest.empty()) {
    Piece& piece = rule.pieces.emplace_back();
    piece.is_star = take('*');
    if (piece.is_star || take('?')) {
      piece.is_negated = true;
      piece.ranges.emplace_back(U'/', U'/');
    } else if (take('[')) {
      piece.is_negated = take('^');
      while (piece.ranges.empty() || !take(']')) {
        const char32_t low = take_literal(true);
        piece.ranges.emplace_back(low, take('-') ? take_literal(true) : low);
      }
    } else {
      const char32_t literal = take_literal(false);
      piece.ranges.emplace_back(literal, literal);
    }
  }
  return rule;
}

bool IgnoreRules::matches(const Rule& rule, const std::string& name) {
  std::u32string characters;
  for (std::string_view rest = name; !rest.empty();) characters += take_character(rest);
  // For each length, whether the pieces so far match that much of the name.
  std::vector<bool> reached(characters.size() + 1);
  reached[0] = true;
  for (const Piece& piece : rule.pieces) {
    std::vector<bool> next = piece.is_star ? reached : std::vector<bool>(reached.size());
    for (size_t i = 0; i < characters.size(); ++i) {
      const bool is_in_range = std::ranges::any_of(piece.ranges, [&](const auto& range) {
        return range.first <= characters[i] && characters[i] <= range.second;
      });
      if ((piece.is_star ? next : reached)[i] && is_in_range != piece.is_negated) next[i + 1] = true;
    }
    reached = std::move(next);
  }
  return reached.back();
}

bool IgnoreRules::ignores(const std::string& path, bool is_folder) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const std::string subject = rule.has_folder ? path : path.substr(path.rfind('/') + 1);
    // Unlike git's, Helm's `!` ignores all that does not match.
    return rule.is_negated != ((is_folder || !rule.folders_only) && matches(rule, subject));
  });
}

}  // namespace driftgate::chart
