#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/lists.hpp"

namespace driftgate::inline base {

using Strings = std::vector<std::string>;

bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> options);
bool is_listed(std::string_view text, const Strings& list);
bool is_digits(std::string_view text);
bool is_alphanumeric(char c);

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Keeps empty pieces: "a,,b" has three.
Strings split(std::string_view text, char separator);
/// The pieces between runs of white space.
Strings split_words(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator);
/// "a, b, c and 2 more".
std::string join_some(const Strings& pieces, size_t most);

/// The text between the first `open` and the next `close`, if both are there.
std::optional<std::string> between(std::string_view text, std::string_view open, std::string_view close);
std::optional<int64_t> parse_integer(std::string_view text, int base = 10);

/// "1 warning", "2 warnings"; give `plural` where adding an s is wrong.
std::string count_of(size_t count, std::string_view singular, std::string_view plural = "");
/// At most `most` bytes and an ellipsis, never cutting a UTF-8 character.
std::string shorten(std::string_view text, size_t most);
/// `*` matches any run of characters; every other character matches itself.
bool glob_matches(std::string_view pattern, std::string_view text);
/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> nearest_word(std::string_view word, const Strings& candidates);
/// A POSIX shell word that means exactly `text`.
std::string shell_quote(std::string_view text);
/// Makes control characters visible, so that text from the cluster cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace driftgate::inline base
