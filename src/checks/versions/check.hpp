#pragma once

#include "rules/check.hpp"

namespace driftgate::checks::versions {

inline const Rule kVersionShipsDark = rules::declare_rule(
    {.name = "version-ships-dark",
     .action = Action::kWarn,
     .topic = Rule::Topic::kVersions,
     .news = Rule::News{"VersionShipsDark", "PUBLISHED AGAIN", "dark_versions",
                        "1 if the installed version was published again, and that change will never arrive."}});
inline const Rule kVersionCollision = rules::declare_rule({"version-collision", Action::kHold, Rule::Topic::kVersions});
inline const Rule kVersionRolledBack =
    rules::declare_rule({"version-rolled-back", Action::kHold, Rule::Topic::kVersions});
inline const Rule kVersionUnasked = rules::declare_rule({"version-unasked", Action::kHold, Rule::Topic::kVersions});
inline const Rule kVersionWithdrawn = rules::declare_rule({"version-withdrawn", Action::kHold, Rule::Topic::kVersions});

/// Whether each version number names one content, and what the past says about the target.
rules::Check versions_check();

/// Another chart, an older version or a new major one, where nobody has named that. It also notes where the chart
/// explains a new major version.
std::optional<Draft> find_unasked_version(const Scenario& scenario, const chart::TargetChart& target, Remarks& remarks);

/// A revision that had the target version, and the rollback that ended it.
struct Retreat {
  int64_t revision = 0;
  bool had_succeeded = false;
  int64_t rollback = 0;
  std::optional<Time> at;
};

std::optional<Retreat> find_retreat(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks);
void judge_retreat(const Scenario& scenario, const Retreat& retreat, rules::Outcome& outcome);

/// The withheld versions that would be the target, if the repository still had them. Unset where it was not asked.
std::optional<Strings> find_missing_versions(const Scenario& scenario, const rules::Lookups& lookups);
void judge_missing_versions(const rules::Context& context, const Strings& missing, rules::Outcome& outcome);

}  // namespace driftgate::checks::versions
