#pragma once

#include <filesystem>
#include <set>

#include "base/json.hpp"
#include "base/memo.hpp"
#include "chart/content.hpp"

namespace driftgate::chart {

/// A chart's files as Helm loads them, by their path inside the chart. Subcharts are unpacked, under charts/NAME/.
struct ChartFiles {
  std::map<std::string, std::string> by_path;
  /// Values take far longer to parse than to copy, so the copies and the subcharts of a chart share what is parsed.
  std::shared_ptr<Memo<Json>> parsed = std::make_shared<Memo<Json>>(16, std::chrono::hours(1));

  /// A YAML file's value; null where the chart has no such file.
  Json yaml(const std::string& path) const;
  /// Chart.yaml, with the dependencies that an old chart keeps in requirements.yaml.
  Json metadata() const;
  std::string version() const { return plain_text(at(yaml("Chart.yaml"), {"version"})); }
  /// By the name of their folder in charts/.
  std::map<std::string, ChartFiles> subcharts() const;
};

/// Unpacks in memory. Throws where it is no chart archive, or too large.
ChartFiles read_chart_archive(std::string_view bytes, const std::string& name);
/// Leaves out what .helmignore names, and the paths in `left_out`.
ChartFiles read_chart_folder(const std::filesystem::path& folder, const Strings& left_out = {});
/// What a release record keeps: no subcharts, no dependencies and no values.yaml.
ChartFiles read_recorded_chart(const Json& chart);

/// The manifests in crds/, of the chart and of its subcharts.
std::map<std::string, std::string> crd_files(const ChartFiles& chart);
/// The kinds that those define, as GROUP/KIND.
std::set<std::string> kinds_defined_by(const ChartFiles& chart);

/// The same for a folder and for each archive that is packaged from it.
Content content_of(const ChartFiles& files);

/// Only what a release record keeps of it; see read_recorded_chart.
Content recordable_content_of(ChartFiles files);

}  // namespace driftgate::chart
