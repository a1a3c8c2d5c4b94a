#include "model/policy.hpp"

#include "embedded/default_policy.hpp"

namespace driftgate::inline model {
namespace {

std::string property_of(const Draft& finding, const std::string& property) {
  const ObjectRef object = finding.object.value_or(ObjectRef{});
  if (property == "rule") return std::string(finding.rule.name);
  if (property == "kind") return object.kind;
  if (property == "name") return object.name;
  if (property == "namespace") return object.namespace_name;
  if (property == "path") return finding.path.raw();
  return finding.patch ? finding.patch->manager : "";
}

bool pattern_matches(const std::string& property, const std::string& pattern, const std::string& value) {
  if (property == "kind") return glob_matches(lowercase(pattern), lowercase(value));
  const bool inside_path = property == "path" && !pattern.empty() &&
                           (glob_matches(pattern + ".*", value) || glob_matches(pattern + "[*", value));
  return inside_path || glob_matches(pattern, value);
}

/// With no `names`, any rule may be named.
PolicyRule read_rule(const ConfigValue& entry, const Strings& names) {
  entry.allow_keys({"match", "action", "reason"});
  const ConfigValue match = entry.required_field("match");
  match.allow_keys({"rule", "kind", "name", "namespace", "path", "manager"});

  PolicyRule rule{.action = static_cast<Action>(entry.required_field("action").choice(action_names()))};
  if (entry.field("reason").is_set()) rule.reason = entry.field("reason").text();
  for (const auto& [property, ignored] : map_at(match.json(), {})) {
    for (const ConfigValue& value : match.field(property).one_or_more()) {
      const std::string pattern = value.text();
      const auto names_it = [&](const std::string& name) { return glob_matches(pattern, name); };
      if (property == "rule" && !names.empty() && std::ranges::none_of(names, names_it)) {
        throw value.unknown_word("rule", pattern, names);
      }
      rule.match[property].push_back(pattern);
    }
  }
  return rule;
}

std::optional<std::chrono::milliseconds> read_reminder(const ConfigValue& value) {
  const std::string given = plain_text(value.json());
  if (given == "never") return std::nullopt;
  // A bare number would be seconds, and is surely meant as hours.
  const auto duration = is_digits(given) ? std::nullopt : parse_duration(given);
  if (!duration || duration->count() == 0)
    throw value.mistake("`remindAfter` is not a duration", "Try 12h, 7d or never.");
  return duration;
}

Policy lay_over(Policy policy, const ConfigValue& root, const Strings& names) {
  root.allow_keys({"apiVersion", "kind", "onUnknown", "remindAfter", "rules", "flows"});
  if (root.field("apiVersion").is_set()) root.field("apiVersion").choice({"driftgate/v1"});
  if (root.field("kind").is_set()) root.field("kind").choice({"Policy"});
  if (root.field("onUnknown").is_set()) {
    policy.on_unknown = static_cast<OnUnknown>(root.field("onUnknown").choice({"hold", "leave"}));
  }
  if (root.field("remindAfter").is_set()) policy.remind_after = read_reminder(root.field("remindAfter"));
  std::vector<PolicyRule> rules;
  for (const ConfigValue& entry : root.field("rules").elements()) rules.push_back(read_rule(entry, names));
  policy.rules.insert(policy.rules.begin(), rules.begin(), rules.end());
  for (const ConfigValue& entry : root.field("flows").elements()) policy.flows.push_back(read_required_flow(entry));
  return policy;
}

}  // namespace

bool PolicyRule::matches(const Draft& finding) const {
  return std::ranges::all_of(match, [&](const auto& wanted) {
    const std::string value = property_of(finding, wanted.first);
    return std::ranges::any_of(
        wanted.second, [&](const std::string& pattern) { return pattern_matches(wanted.first, pattern, value); });
  });
}

const PolicyRule* Policy::rule_for(const Draft& finding) const {
  const auto found = std::ranges::find_if(rules, [&](const PolicyRule& rule) { return rule.matches(finding); });
  return found == rules.end() ? nullptr : &*found;
}

Policy default_policy() {
  Policy policy = lay_over({}, ConfigValue::parse(embedded::default_policy, "the built-in policy"), {});
  for (PolicyRule& rule : policy.rules) rule.built_in = true;
  return policy;
}

Policy parse_policy(std::string_view text, const std::string& file, const Rules& known) {
  Strings names;
  for (const Rule& rule : known) names.emplace_back(rule.name);
  const ConfigValue root = ConfigValue::parse(text, file);
  Policy policy = lay_over(default_policy(), root, names);
  policy.file = map_at(root.json(), {});
  return policy;
}

}  // namespace driftgate::inline model
