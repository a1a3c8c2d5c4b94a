#pragma once

#include "model/plan.hpp"

namespace driftgate {

/// The report as docs/report.md describes it.
/// Values are redacted, but no redaction knows every secret, so they are there only on request.
Json report_json(const Report& report, bool with_values = false);

Json chart_json(const Subject& subject);
/// Null where nothing is held.
Json held_json(const std::optional<Held>& held, Time now);
/// Null, "driftgate" or "other".
Json paused_by_json(const std::optional<Switch>& upgrader);

/// The report as text of at most `limit` bytes, without values. Connections and facts go first, then the mildest
/// findings; `shortened` says so.
std::string report_json_within(const Report& report, size_t limit);

}  // namespace driftgate
