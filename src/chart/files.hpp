#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/json.hpp"

namespace driftgate {

/// A chart's files, by their path inside the chart.
struct ChartFiles {
  std::map<std::string, std::string> by_path;

  /// A YAML file's value; null where the chart has no such file.
  Json yaml(const std::string& path) const;
  /// Depends on the files' content alone, not on when or how they were packaged.
  std::string fingerprint() const;
};

/// Unpacks in memory. Throws where it is no chart archive, or too large.
ChartFiles read_chart_archive(std::string_view bytes, const std::string& name);
ChartFiles read_chart_folder(const std::filesystem::path& folder);

}  // namespace driftgate
