#include "model/version.hpp"

#include <array>

namespace driftgate {
namespace {

bool are_identifiers(const Strings& parts) {
  return std::ranges::all_of(parts, [](const std::string& part) {
    return !part.empty() && std::ranges::all_of(part, [](char c) { return is_alphanumeric(c) || c == '-'; });
  });
}

std::strong_ordering compare_identifiers(const std::string& a, const std::string& b) {
  if (is_digits(a) != is_digits(b)) return is_digits(b) <=> is_digits(a);
  return is_digits(a) && a.size() != b.size() ? a.size() <=> b.size() : a <=> b;
}

/// How many leading numbers the two have in common.
int shared_numbers(const Version& a, const Version& b) {
  if (a.major != b.major) return 0;
  if (a.minor != b.minor) return 1;
  return a.patch == b.patch ? 3 : 2;
}

}  // namespace

std::strong_ordering Version::operator<=>(const Version& other) const {
  const auto numbers = std::array{major, minor, patch} <=> std::array{other.major, other.minor, other.patch};
  if (numbers != 0) return numbers;
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(), other.prerelease.begin(),
                                                other.prerelease.end(), compare_identifiers);
}

std::optional<Version> parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  if (const size_t plus = text.find('+'); plus != std::string_view::npos) {
    if (!are_identifiers(split(text.substr(plus + 1), '.'))) return std::nullopt;
    text = text.substr(0, plus);
  }
  Version version;
  if (const size_t dash = text.find('-'); dash != std::string_view::npos) {
    version.prerelease = split(text.substr(dash + 1), '.');
    const auto zero_padded = [](const std::string& part) {
      return is_digits(part) && part.size() > 1 && part[0] == '0';
    };
    if (!are_identifiers(version.prerelease) || std::ranges::any_of(version.prerelease, zero_padded))
      return std::nullopt;
    text = text.substr(0, dash);
  }
  const Strings parts = split(text, '.');
  const std::array numbers = {&version.major, &version.minor, &version.patch};
  if (parts.size() > numbers.size()) return std::nullopt;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto number = is_digits(parts[i]) ? parse_integer(parts[i]) : std::nullopt;
    if (!number) return std::nullopt;
    *numbers.at(i) = *number;
  }
  return version;
}

std::optional<VersionRange::Bound> VersionRange::parse_bound(const std::string& operation, const std::string& text) {
  if (!is_one_of(operation, {"", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^"})) return std::nullopt;
  const size_t suffix = std::min(text.find_first_of("-+"), text.size());
  Strings numbers = split(text.substr(0, suffix), '.');
  if (numbers[0].starts_with('v')) numbers[0].erase(0, 1);
  const auto wildcard =
      std::ranges::find_if(numbers, [](const auto& part) { return is_one_of(part, {"x", "X", "*"}); });
  const auto given = static_cast<int>(wildcard - numbers.begin());
  std::fill(wildcard, numbers.end(), "0");
  const auto version = parse_version(join(numbers, ".") + text.substr(suffix));
  if (!version) return std::nullopt;
  return Bound{operation, *version, given};
}

std::optional<VersionRange> VersionRange::parse(const std::string& text) {
  VersionRange range;
  for (const std::string& alternative : split(replace_all(text, "||", "\n"), '\n')) {
    const Strings words = split_words(replace_all(alternative, ",", " "));
    std::vector<Bound>& bounds = range.alternatives_.emplace_back();
    std::string operation;
    for (const std::string& word : words) {
      if (word == "-" && !bounds.empty() && bounds.back().operation.empty()) {
        bounds.back().operation = ">=";
        operation = "<=";
        continue;
      }
      const size_t start = std::min(word.find_first_not_of("=!<>~^"), word.size());
      operation += word.substr(0, start);
      if (start == word.size()) continue;
      const auto bound = parse_bound(operation, word.substr(start));
      if (!bound) return std::nullopt;
      bounds.push_back(*bound);
      operation.clear();
    }
    if (bounds.empty() || !operation.empty()) return std::nullopt;
  }
  return range;
}

bool VersionRange::Bound::admits(const Version& candidate, bool any_prerelease) const {
  const bool exact_exclusion = operation == "!=" && given == 3;
  if (!candidate.prerelease.empty() && version.prerelease.empty() && !exact_exclusion && !any_prerelease) return false;
  const int shared = shared_numbers(candidate, version);
  const bool inside = given == 3 ? candidate == version : shared >= given;
  if (operation == "!=") return !inside;
  if (operation == ">") return candidate > version && (!inside || given == 0);
  if (operation == "<") return candidate < version;
  if (operation == ">=" || operation == "=>") return candidate >= version;
  if (operation == "<=" || operation == "=<") return candidate <= version || inside;
  if (candidate < version) return false;
  if (operation.starts_with('~')) {
    return shared >= std::min(given, 2) || (given == 3 && shared_numbers(version, {}) == 3);
  }
  if (operation == "^") return shared >= std::min(given, std::min(shared_numbers(version, {}), 2) + 1);
  return inside;
}

bool VersionRange::admits(const Version& version, bool one_is_enough) const {
  return std::ranges::any_of(alternatives_, [&](const std::vector<Bound>& bounds) {
    const bool any_prerelease = one_is_enough && std::ranges::any_of(bounds, [](const Bound& bound) {
                                  return !bound.version.prerelease.empty();
                                });
    return std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(version, any_prerelease); });
  });
}

}  // namespace driftgate
