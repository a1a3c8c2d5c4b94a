#pragma once

#include <compare>

#include "base/text.hpp"

namespace driftgate::inline model {

/// A semantic version, read as loosely as Helm reads one: `v1.2` is 1.2.0.
struct Version {
  int64_t major = 0;
  int64_t minor = 0;
  int64_t patch = 0;
  Strings prerelease;

  /// Build metadata plays no part.
  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const = default;
};

std::optional<Version> parse_version(std::string_view text);

/// A range as Helm's --version takes it: `1.2.3`, `^1.2`, `~1.4.0`, `1.x`, `>=1.2 <2 || 3.0 - 3.4`.
class VersionRange {
 public:
  static std::optional<VersionRange> parse(const std::string& text);

  /// A pre-release must match bounds that each name a pre-release. From Helm 3.19 on, `one_is_enough`.
  bool admits(const Version& version, bool one_is_enough = false) const;

 private:
  struct Bound {
    std::string operation;
    Version version;
    int given = 3;  ///< How many of major, minor and patch are numbers, not wildcards or left out.

    bool admits(const Version& candidate) const;
  };
  static std::optional<Bound> parse_bound(const std::string& operation, const std::string& text);
  /// Those between two commas.
  static std::optional<std::vector<Bound>> parse_bounds(const std::string& text);

  std::vector<std::vector<Bound>> alternatives_;
};

}  // namespace driftgate::inline model
