#include "model/finding.hpp"

#include <algorithm>
#include <array>

#include "base/encoding.hpp"

namespace driftgate {
namespace {

struct RuleRow {
  Rule rule;
  std::string_view name;
  Action action;
};

constexpr auto kRules = std::to_array<RuleRow>({
    {Rule::kHeldByHand, "held-by-hand", Action::kHold},
    {Rule::kPatchReverted, "patch-reverted", Action::kHold},
    {Rule::kPatchConflicts, "patch-conflicts", Action::kHold},
    {Rule::kPatchAdopted, "patch-adopted", Action::kInfo},
    {Rule::kPatchSurvives, "patch-survives", Action::kInfo},
    {Rule::kPatchLost, "patch-lost", Action::kWarn},
    {Rule::kUpgradeFails, "upgrade-fails", Action::kHold},
    {Rule::kUpgraderForbidden, "upgrader-forbidden", Action::kHold},
    {Rule::kFlowCut, "flow-cut", Action::kWarn},
    {Rule::kFlowOpened, "flow-opened", Action::kWarn},
    {Rule::kFlowRequired, "flow-required", Action::kHold},
    {Rule::kPodsIsolated, "pods-isolated", Action::kWarn},
    {Rule::kValuesStale, "values-stale", Action::kWarn},
    {Rule::kValuesLost, "values-lost", Action::kHold},
    {Rule::kValuesUnknown, "values-unknown", Action::kWarn},
    {Rule::kValuesReplaced, "values-replaced", Action::kWarn},
    {Rule::kValuesDiffer, "values-differ", Action::kWarn},
    {Rule::kVersionShipsDark, "version-ships-dark", Action::kWarn},
    {Rule::kVersionCollision, "version-collision", Action::kHold},
    {Rule::kDanglingReference, "dangling-reference", Action::kHold},
    {Rule::kDuplicateEnv, "duplicate-env", Action::kWarn},
    {Rule::kProxyCapturesApi, "proxy-captures-api", Action::kHold},
    {Rule::kWebhookScopeChanges, "webhook-scope-changes", Action::kHold},
    {Rule::kOwnAccessLost, "own-access-lost", Action::kWarn},
});

const RuleRow& row_of(Rule rule) { return *std::ranges::find(kRules, rule, &RuleRow::rule); }

}  // namespace

const Strings& action_names() {
  static const Strings names = {"hold", "warn", "info"};
  return names;
}

const Strings& rule_names() {
  static const Strings names = [] {
    Strings all;
    for (const RuleRow& row : kRules) all.emplace_back(row.name);
    return all;
  }();
  return names;
}

std::string to_string(Action action) { return action_names()[static_cast<size_t>(action)]; }

std::string to_string(Rule rule) { return std::string(row_of(rule).name); }

std::string to_string(ConnectionChange::Kind kind) {
  return std::array{"cut", "opened", "kept-open", "kept-closed"}.at(static_cast<size_t>(kind));
}

Action default_action(Rule rule) { return row_of(rule).action; }

Finding make_finding(Rule rule, const std::optional<ObjectRef>& object, const std::string& path,
                     const std::string& content) {
  const std::string identity = join({to_string(rule), object ? object->identity() : "", path, content}, "\n");
  return {.rule = rule,
          .action = default_action(rule),
          .id = sha256_hex(identity).substr(0, 8),
          .object = object,
          .path = path};
}

}  // namespace driftgate
