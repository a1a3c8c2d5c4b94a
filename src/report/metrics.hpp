#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

/// Prometheus's text format; docs/alerts.md lists the metrics.
std::string report_metrics(const Report& report);

}  // namespace driftgate
