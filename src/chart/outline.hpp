#pragma once

#include "chart/files.hpp"
#include "helm/values.hpp"

namespace driftgate::chart {

/// All that the checks ask of a chart that is not rendered.
struct Outline {
  Content content;
  Content recordable;  ///< See recordable_content_of.
  Json own_values;     ///< Its values.yaml.
  helm::Defaults defaults;
  bool has_subcharts = false;
  bool looks_up = false;  ///< A template reads the cluster with `lookup`.
};

/// `content` is that of the files.
Outline outline_of(const ChartFiles& files, const Content& content);

}  // namespace driftgate::chart
