#pragma once

#include "plan/checks.hpp"

namespace driftgate::plan {

/// What the checks have gathered about one Scenario.
struct Evidence {
  std::vector<rules::Check> checks = all_checks();
  std::vector<std::any> facts = std::vector<std::any>(checks.size());
  Remarks remarks;
  std::string caller;  ///< Known where there is a blind spot.
};

/// What goes wrong for one check is among the remarks, and stops no other.
Evidence gather(const Scenario& scenario, rules::Lookups& lookups);

/// Pure: what the rules say, before any alternative, policy or acceptance.
rules::Outcome run_rules(const rules::Context& context, const Evidence& evidence);

/// Predicts and judges a proposal. Null where it cannot, and the remarks then say why.
using Foresight = std::function<const rules::Future*(const UpgradeFlags&, Remarks&)>;

/// The same for the upgrade without the values that its line changes. Null too where it changes none.
using Baseline = std::function<const rules::Future*(Remarks&)>;

struct Judgement {
  Plan plan;
  std::vector<StateEdit> edits;
};

/// Runs every rule, applies the policy and the acceptances, and decides the verdict.
Judgement judge(const rules::Context& context, const Evidence& evidence, const Foresight& foresee,
                const Baseline& baseline);

Draft held_by_hand(const Subject& subject, const Signature& hold, Time now);

}  // namespace driftgate::plan
