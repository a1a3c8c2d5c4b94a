#pragma once

#include "base/json.hpp"
#include "chart/files.hpp"
#include "model/upgrade.hpp"

namespace driftgate::chart {

/// Throws an Error where the upgrader's Helm could render this chart otherwise than the Helm at hand: where the two
/// differ in a row of the table in helm/traits.cpp, or a floating tag leaves it open, and the row applies to the chart,
/// one of its subcharts or the values. The error names the row and says how to supply the right Helm.
void require_same_render(const HelmSpan& upgraders, const HelmSpan& rendering, const ChartFiles& chart,
                         const Json& values);

}  // namespace driftgate::chart
