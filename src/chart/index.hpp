#pragma once

#include <cstdio>
#include <vector>

#include "base/deadline.hpp"
#include "model/upgrade.hpp"

namespace driftgate::chart {

/// One published version, as the index lists it.
struct IndexEntry {
  std::string version;
  std::string url;     ///< Empty where the index gives none.
  std::string digest;  ///< In lower-case hex; empty where the index gives none.

  bool operator==(const IndexEntry&) const = default;
};

/// What an index says of one chart.
struct ChartIndex {
  std::vector<IndexEntry> entries;  ///< Those that Helm accepts, in the index's order.
  Strings other_charts;
};

/// Reads YAML or JSON as a stream, and keeps only the names of other charts. Errors start with `name`.
ChartIndex read_index(std::FILE* file, const std::string& chart, const std::string& name, const Deadline& deadline);

/// The entry that Helm picks for a version or range (if empty, the newest stable one), and then the others that it
/// might as well pick. `helm` decides how a range treats pre-releases. Throws where `wanted` is malformed.
std::vector<IndexEntry> best_entries(const std::vector<IndexEntry>& entries, const std::string& wanted,
                                     const HelmSpan& helm);

}  // namespace driftgate::chart
