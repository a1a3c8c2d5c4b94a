#pragma once

#include <string>
#include <vector>

namespace driftgate::chart {

/// A .helmignore file, with Helm's own reading of it.
class IgnoreRules {
 public:
  /// Throws on a pattern that Helm refuses.
  explicit IgnoreRules(const std::string& text);

  bool ignores(const std::string& path, bool is_folder) const;

 private:
  /// One place of a pattern: any run of characters within a name, or one character that is in or outside some ranges.
  struct Piece {
    bool is_star = false;
    bool is_negated = false;
    std::vector<std::pair<char32_t, char32_t>> ranges;
  };
  struct Rule {
    bool is_negated = false;
    bool folders_only = false;
    bool has_folder = false;  ///< Else it is matched with the last name of a path.
    std::vector<Piece> pieces;
  };

  static Rule parse(const std::string& line);
  static bool matches(const Rule& rule, const std::string& name);

  std::vector<Rule> rules_;
};

}  // namespace driftgate::chart
