#pragma once

#include "rules/check.hpp"

namespace driftgate::checks::failures {

inline const Rule kUpgradeFails =
    rules::declare_rule({.name = "upgrade-fails", .action = Action::kHold, .fails_upgrade = true});

/// What Helm or the server would refuse.
rules::Check failures_check();

/// By the name that a quota has for each resource.
using Usage = std::map<std::string, double>;

/// A ResourceQuota of a namespace in which the upgrade asks for more.
struct Quota {
  ObjectRef ref;
  Json hard;  ///< As the upgrade leaves it.
  Json used;
  Usage more;
};
using Quotas = std::vector<Quota>;

Quotas gather_quotas(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks);

/// What no single dry-run shows: the size of the record, a quota for several objects, and a node port asked for twice.
void judge_sums(const Scenario& scenario, const Quotas& quotas, Drafts& findings);

}  // namespace driftgate::checks::failures
