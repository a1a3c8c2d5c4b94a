#include "model/version.hpp"

#include <array>

namespace driftgate::inline model {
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
  const auto is_malformed = [](const std::string& part) {
    return part.empty() || part.find_first_not_of("0123456789xX*") != std::string::npos;
  };
  if (std::ranges::any_of(numbers, is_malformed)) return std::nullopt;
  std::fill(wildcard, numbers.end(), "0");
  const auto version = parse_version(join(numbers, ".") + text.substr(suffix));
  if (!version) return std::nullopt;
  return Bound{operation, *version, given};
}

std::optional<std::vector<VersionRange::Bound>> VersionRange::parse_bounds(const std::string& text) {
  const Strings words = split_words(text);
  std::vector<Bound> bounds;
  bool may_span = true;  // Helm misreads `A - B` after a plain bound, unless a comma parts them.
  for (size_t i = 0; i < words.size(); ++i) {
    std::vector<std::optional<Bound>> read;
    const size_t start = words[i].find_first_not_of("=!<>~^");
    may_span = may_span && i + 2 < words.size() && words[i + 1] == "-";
    if (may_span) {
      read = {parse_bound(">=", words[i]), parse_bound("<=", words[i + 2])};
      i += 2;
    } else if (start != std::string::npos) {
      read = {parse_bound(words[i].substr(0, start), words[i].substr(start))};
    } else {
      read = {++i < words.size() ? parse_bound(words[i - 1], words[i]) : std::nullopt};
    }
    for (const auto& bound : read) {
      if (!bound) return std::nullopt;
      bounds.push_back(*bound);
    }
  }
  return bounds.empty() ? std::nullopt : std::optional(bounds);
}

std::optional<VersionRange> VersionRange::parse(const std::string& text) {
  VersionRange range;
  for (const std::string& alternative : split(replace_all(join(split_words(text), " "), "||", "\n"), '\n')) {
    std::vector<Bound>& all = range.alternatives_.emplace_back();
    for (const std::string& part : split(alternative, ',')) {
      const auto bounds = parse_bounds(part);
      if (!bounds) return std::nullopt;
      all.insert(all.end(), bounds->begin(), bounds->end());
    }
  }
  return range;
}

bool VersionRange::Bound::admits(const Version& candidate) const {
  const int shared = shared_numbers(candidate, version);
  if (operation == "<") return candidate < version;
  if (operation == ">=" || operation == "=>") return candidate >= version;
  // A lone wildcard means any version only by itself or after a tilde. Elsewhere it stands for 0.0.0, or for 0.0.x.
  const bool is_exact = given == 3 || given == 0;
  const bool inside = is_exact ? candidate == version : shared >= given;
  if (operation == "!=") return !inside || (given == 2 && candidate.prerelease != version.prerelease);
  if (operation == ">") return candidate > version && !inside;
  if (operation == "<=" || operation == "=<") return candidate <= version || inside || (given == 0 && shared >= 2);
  if (candidate < version) return false;
  const int zeros = shared_numbers(version, {});
  if (operation == "^") return shared >= std::min(is_exact ? 3 : given, zeros + 1);
  if (operation.starts_with('~')) return shared >= std::min(given, 2) || (is_exact && zeros == 3);
  return inside || given == 0;
}

bool VersionRange::admits(const Version& version, bool one_is_enough) const {
  const auto names_prerelease = [](const Bound& bound) { return !bound.version.prerelease.empty(); };
  const auto lets_prerelease_by = [&](const Bound& bound) {
    return names_prerelease(bound) || (bound.operation == "!=" && bound.given == 3);
  };
  return std::ranges::any_of(alternatives_, [&](const std::vector<Bound>& bounds) {
    const bool takes_prereleases =
        one_is_enough ? std::ranges::any_of(bounds, names_prerelease) : std::ranges::all_of(bounds, lets_prerelease_by);
    return (version.prerelease.empty() || takes_prereleases) &&
           std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(version); });
  });
}

}  // namespace driftgate::inline model
