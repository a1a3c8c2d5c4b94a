#pragma once

#include "chart/files.hpp"
#include "model/version.hpp"

namespace driftgate::chart {

/// The headings in one of a chart's documents that mention a version.
struct Notes {
  std::string file;
  Strings headings;
};

/// Where the chart's README, changelog or upgrade guide speaks of a major version after `from`, up to that of `to`.
std::vector<Notes> notes_on_majors(const ChartFiles& files, const Version& from, const Version& to);

}  // namespace driftgate::chart
