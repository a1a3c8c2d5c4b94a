#pragma once

#include "model/finding.hpp"
#include "model/required_flow.hpp"

namespace driftgate::inline model {

enum class OnUnknown : uint8_t { kHold, kLeave };

struct PolicyRule {
  /// By property of a finding, the patterns of which one must match.
  std::map<std::string, Strings> match;
  Action action = Action::kHold;
  std::string reason;
  bool built_in = false;

  bool matches(const Draft& finding) const;
};

struct Policy {
  OnUnknown on_unknown = OnUnknown::kHold;
  std::vector<PolicyRule> rules;  ///< The first that matches wins.
  std::vector<RequiredFlow> flows;
  std::optional<std::chrono::milliseconds> remind_after;  ///< How often a standing hold is announced; unset for never.
  Json file;                                              ///< What was laid over the default policy; null for nothing.

  /// The rule that decides the finding's action; null where none matches.
  const PolicyRule* rule_for(const Draft& finding) const;
};

/// policies/default.yaml.
Policy default_policy();
/// A policy file laid over the default one. It may name only the `known` rules.
Policy parse_policy(std::string_view text, const std::string& file, const Rules& known);

}  // namespace driftgate::inline model
