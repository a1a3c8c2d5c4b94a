#pragma once

#include <map>

#include "base/json.hpp"
#include "base/time.hpp"

namespace driftgate::inline model {

/// The runs of `reconcile` for one upgrader of a release. Each has a number, which is higher the later it began.
struct Runs {
  int64_t begun = 0;      ///< The last that began.
  int64_t stored = 0;     ///< The last that stored its verdict.
  int64_t scheduled = 0;  ///< The last that began with nobody watching.
  Time due_at;            ///< When that one's time is up.

  /// The server's time in milliseconds, so that the order outlives a state that is deleted.
  int64_t next_number(Time now) const;
  bool has_unfinished() const { return scheduled > stored; }
  /// The unfinished run cannot be running any more.
  bool is_overdue(Time now) const { return has_unfinished() && now > due_at; }
};

/// By the name of the upgrader, which is empty for a person.
using RunsByUpgrader = std::map<std::string, Runs>;

RunsByUpgrader read_runs(const Json& stored);
Json as_json(const RunsByUpgrader& runs);

/// Drops the upgraders for which no run has begun in a month.
void forget_old_runs(RunsByUpgrader& runs, Time now);

}  // namespace driftgate::inline model
