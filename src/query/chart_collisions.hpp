#pragma once

#include "chart/content.hpp"

// Whether a chart that is about to be merged or published would reuse a version number.
namespace driftgate::query {

struct NumberedContent {
  std::string version;
  chart::Content content;
};

struct BranchFacts {
  std::string ref;
  NumberedContent here;
  std::optional<NumberedContent> tip;
  std::optional<NumberedContent> base;  ///< Where the branch left `ref`.
};

struct PublishedFacts {
  NumberedContent here;
  std::vector<NumberedContent> same_version;
  std::string newest_in_series;  ///< Of the same major and minor as the version to beat; empty where there is none.
};

struct CheckFinding {
  bool collides = true;
  std::string kind;  ///< "taken", "not-raised", "behind", "published" or "documentation".
  std::string summary;
  chart::ContentChange change;
};

struct ChartCheck {
  std::vector<CheckFinding> findings;
  Strings notes;
  std::string next_version;  ///< Empty where nothing collides.

  bool collides() const { return !next_version.empty(); }
};

/// The greater of the chart's version and the tip's.
std::string version_to_beat(const std::string& version, const std::optional<BranchFacts>& branch);

ChartCheck check_chart(const std::string& version, const std::optional<BranchFacts>& branch,
                       const std::optional<PublishedFacts>& published);

}  // namespace driftgate::query
