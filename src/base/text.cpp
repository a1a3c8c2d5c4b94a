#include "base/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace driftgate::inline base {
namespace {

constexpr const char* kWhiteSpace = " \t\r\n";

/// Debian builds Abseil with a string_view of its own.
absl::string_view view(std::string_view text) { return {text.data(), text.size()}; }

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (from == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::find(options, text) != options.end();
}

bool is_listed(std::string_view text, const Strings& list) { return std::ranges::find(list, text) != list.end(); }

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit); }
bool is_alphanumeric(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)); }
std::string lowercase(std::string_view text) { return absl::AsciiStrToLower(view(text)); }

std::string uppercase(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }

std::string trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhiteSpace);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kWhiteSpace) - first + 1));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(view(text), {{view(from), view(to)}});
}

Strings split(std::string_view text, char separator) { return absl::StrSplit(std::string(text), separator); }

Strings split_words(std::string_view text) {
  return absl::StrSplit(view(text), absl::ByAnyChar(kWhiteSpace), absl::SkipEmpty());
}

std::string join(const Strings& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string join_some(const Strings& pieces, size_t most) {
  if (pieces.size() <= most) return join(pieces, ", ");
  return fmt::format("{} and {} more", fmt::join(pieces.data(), &pieces[most], ", "), pieces.size() - most);
}

std::optional<std::string> between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + open.size());
  const size_t end = text.find(close);
  if (end == std::string_view::npos) return std::nullopt;
  return std::string(text.substr(0, end));
}

std::optional<int64_t> parse_integer(std::string_view text, int base) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string count_of(size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular) : fmt::format("{} {}", count, plural);
}

std::string shorten(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80U) --most;
  return std::string(text.substr(0, most)) + "...";
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  const std::string only_stars = absl::StrReplaceAll(view(pattern), {{"\\", "\\\\"}, {"?", "\\?"}, {"[", "\\["}});
  return fnmatch(only_stars.c_str(), std::string(text).c_str(), 0) == 0;
}

std::optional<std::string> nearest_word(std::string_view word, const Strings& candidates) {
  std::optional<std::string> nearest;
  size_t least = std::max<size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(lowercase(word), lowercase(candidate));
    if (distance < least && distance < word.size()) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string shell_quote(std::string_view text) {
  const auto plain = [](char c) { return is_alphanumeric(c) || contains("-_./:=@+,", std::string_view(&c, 1)); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are controls too.
    const bool wide_control =
        byte == 0xC2 && i + 1 < text.size() && (static_cast<unsigned char>(text[i + 1]) & 0xE0U) == 0x80U;
    if (wide_control) byte = static_cast<unsigned char>(text[++i]);
    if (byte == '\n') {
      shown += "\\n";
    } else if (byte < 0x20 || byte == 0x7F || wide_control) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

}  // namespace driftgate::inline base
