#include "rules/check.hpp"

namespace driftgate::rules {

namespace {

Rules& rule_registry() {
  static Rules rules;
  return rules;
}

}  // namespace

Rule declare_rule(const Rule& rule) noexcept {
  Rules& rules = rule_registry();
  rules.insert(std::ranges::upper_bound(rules, rule.name, {}, &Rule::name), rule);
  return rule;
}

const Rules& declared_rules() { return rule_registry(); }

// The id of a finding can change with what is rendered, so findings about an object are matched by object and path.
bool Future::holds_too(const Draft& finding) const {
  return std::ranges::any_of(findings, [&](const Draft& other) {
    if (other.action != Action::kHold) return false;
    if (!finding.object) return other.id == finding.id;
    return other.object && other.object->identity() == finding.object->identity() &&
           (other.rule != finding.rule || other.path.raw() == finding.path.raw());
  });
}

}  // namespace driftgate::rules
