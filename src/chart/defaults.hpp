#pragma once

#include "chart/files.hpp"
#include "helm/values.hpp"

namespace driftgate::chart {

/// The chart's values.yaml over those of its subcharts, with what it imports from them.
helm::Defaults defaults_of(const ChartFiles& files);

/// The contents of crd_files, but for those of subcharts that are turned off. `values` include the defaults.
Strings crd_files_in_use(const ChartFiles& files, const Json& values);

/// Where a chart or one of its subcharts may read values.
struct ValuesReader {
  helm::ValueKey prefix;  ///< Empty for the chart itself.
  std::string templates;  ///< All of them, as one text.
  Json schema;
};

std::vector<ValuesReader> values_readers_of(const ChartFiles& files);

/// One `.Values.a.b` in a template.
struct ValuesUse {
  helm::ValueKey key;
  size_t start = 0;  ///< In the reader's templates.
  size_t end = 0;
  bool whole = false;  ///< It is printed or looped over, so any key in it counts.
};
std::vector<ValuesUse> values_uses(const ValuesReader& reader);

/// Whether two renders with the same values may differ: it draws random numbers, makes keys or reads the clock.
bool may_generate_values(const ChartFiles& files);

}  // namespace driftgate::chart
