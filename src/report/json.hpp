#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

/// The report as docs/report.md describes it.
Json report_json(const Report& report);

/// Null, "driftgate" or "other".
Json paused_by_json(const std::optional<Upgrader>& upgrader);

/// The report as text of at most `limit` bytes. Values go first, then the mildest findings; `shortened` says so.
std::string report_json_within(const Report& report, size_t limit);

}  // namespace driftgate
