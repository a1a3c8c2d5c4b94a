#pragma once

#include "chart/files.hpp"
#include "model/content.hpp"

namespace driftgate {

/// The same for a folder and for each archive that is packaged from it.
Content content_of(const ChartFiles& files);

/// Only what a release record keeps of it; see read_recorded_chart.
Content recordable_content_of(ChartFiles files);

}  // namespace driftgate
