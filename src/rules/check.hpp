#pragma once

#include <any>

#include "model/plan.hpp"
#include "rules/lookups.hpp"

namespace driftgate::rules {

/// Makes a rule known to policies, metrics and stored reports. Use it once for each rule, in a header:
///
///     inline const Rule kLatestTag = declare_rule({"latest-tag", Action::kWarn});
Rule declare_rule(const Rule& rule) noexcept;
/// Ordered by name, and complete once `main` has started.
const Rules& declared_rules();

/// All that judging may look at, besides a check's own facts.
struct Context {
  const Scenario& scenario;
  const Policy& policy;
  const State& state;
  const redact::Redactor& redactor;  ///< Rarely needed: a finding is screened later, by the types of its pieces.
};

/// What the checks have found so far. The policy and the acceptances come later.
struct Outcome {
  Drafts findings;
  Remarks remarks;
  std::vector<UpgradeFlags> proposals;  ///< Other ways to upgrade, for plan/ to predict and judge.
  std::vector<StateEdit> edits;         ///< For `reconcile` to store.
};

/// A proposal, predicted and judged.
struct Future {
  Scenario scenario;
  Drafts findings;
  std::shared_ptr<const traffic::Networks> networks;
  std::vector<Error> errors;  ///< As those of a plan. Only a fault among them is an error of the real plan too.

  /// Whether it holds for that harm too.
  bool holds_too(const Draft& finding) const;
};
using Futures = std::vector<const Future*>;

/// One family of rules.
struct Check {
  std::function<std::any(const Scenario&, Lookups&, Remarks&)> gather;
  std::function<void(const Context&, const std::any&, Outcome&)> judge;
  std::function<void(const Context&, const std::any&, const Futures&, Outcome&)> amend;
};

/// - `gather` returns the check's own facts, and alone may do I/O. Where it throws or cannot run, they are `Facts{}`.
/// - `judge` is pure, and adds the findings.
/// - `amend` is pure too. It runs after every check has judged, and may change any finding in the light of the
///   proposals that could be predicted.
template <typename Facts>
Check make_check(Facts (*gather)(const Scenario&, Lookups&, Remarks&),
                 void (*judge)(const Context&, const Facts&, Outcome&),
                 void (*amend)(const Context&, const Facts&, const Futures&, Outcome&) = nullptr) {
  const auto own = [none = Facts{}](const std::any& facts) -> const Facts& {
    return facts.has_value() ? std::any_cast<const Facts&>(facts) : none;
  };
  return {gather,
          [=](const Context& context, const std::any& facts, Outcome& outcome) { judge(context, own(facts), outcome); },
          [=](const Context& context, const std::any& facts, const Futures& futures, Outcome& outcome) {
            if (amend != nullptr) amend(context, own(facts), futures, outcome);
          }};
}

}  // namespace driftgate::rules
