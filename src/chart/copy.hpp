#pragma once

#include <memory>
#include <string>

#include "base/deadline.hpp"
#include "base/files.hpp"
#include "helm/helm_line.hpp"

namespace driftgate::chart {

/// The chart of a user's own helm line. It is in memory, so nothing can change it, and nothing is left of it however
/// the program ends.
struct ChartCopy {
  std::string archive;
  bool is_published = false;
};

/// Helm itself pulls it and fetches its dependencies, so its aliases, cached indexes, logins and plugins count as in
/// the upgrade. Under --verify it checks the signature too. Writes nothing into a chart's folder. Throws, with a cause
/// not yet redacted, where Helm cannot get the chart.
std::shared_ptr<const ChartCopy> copy_chart_of(const helm::HelmLine& line, const std::string& helm,
                                               const Deadline& deadline);

}  // namespace driftgate::chart
