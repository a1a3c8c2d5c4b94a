#pragma once

#include "base/deadline.hpp"
#include "chart/files.hpp"

namespace driftgate::chart {

/// A chart's folder at three points in git. Each is unset where the chart is not there.
struct ChartHistory {
  ChartFiles here;  ///< In the work tree, without what git ignores.
  std::optional<ChartFiles> tip;
  std::optional<ChartFiles> base;  ///< Where HEAD and the ref last met.
};

/// Changes nothing in the repository. Throws on an unknown ref, a shallow clone or unrelated histories.
ChartHistory read_chart_history(const std::filesystem::path& folder, const std::string& ref, const Deadline& deadline);

}  // namespace driftgate::chart
