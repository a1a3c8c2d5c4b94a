#include "chart/outline.hpp"

#include "chart/defaults.hpp"

namespace driftgate::chart {

Outline outline_of(const ChartFiles& files, const Content& content) {
  const auto looks_up = [](const auto& file) {
    return contains(file.first, "templates/") && contains(file.second, "lookup ");
  };
  return {content,
          recordable_content_of(files),
          map_at(files.yaml("values.yaml"), {}),
          defaults_of(files),
          !files.subcharts().empty(),
          std::ranges::any_of(files.by_path, looks_up)};
}

}  // namespace driftgate::chart
