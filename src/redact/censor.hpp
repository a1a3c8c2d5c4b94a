#pragma once

#include <set>
#include <string>
#include <string_view>

// Finds secrets in a text, for the Redactor.
namespace driftgate {

/// Shorter secrets are removed only as whole words, or "admin" would eat "administrator".
inline constexpr size_t kShortestPartOfAWord = 8;

/// The text without these secrets, or anything that has the look of one. The name of one of `objects` introduces none.
std::string censored(std::string_view text, const std::set<std::string>& secrets, const std::set<std::string>& objects);

/// The text without the words that are the greater part of one of these secrets.
std::string without_pieces_of(std::string_view text, const std::set<std::string>& secrets);

}  // namespace driftgate
