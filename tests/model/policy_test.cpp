#include "checks/patches/check.hpp"
#include "plan/checks.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("the time between reminders needs a unit") {
  CHECK(parse_policy("remindAfter: 7d", "p.yaml", plan::all_rules()).remind_after == std::chrono::days(7));
  for (const char* text : {"remindAfter: 24", "remindAfter: 0h", "remindAfter: daily"}) {
    CHECK(error_of([&] { parse_policy(text, "p.yaml", plan::all_rules()); }).cause() ==
          "p.yaml:1: `remindAfter` is not a duration");
  }
}

TEST_CASE("a mistake in a policy is refused with its file, its line and the likely word") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"rule: []", "p.yaml:1: unknown key `rule`; did you mean `rules`?"},
      {"kind: Policy\nonUnknown: leav", "p.yaml:2: unknown value `leav`; did you mean `leave`?"},
      {"apiVersion: driftgate/v2", "p.yaml:1: unknown value `driftgate/v2`; did you mean `driftgate/v1`?"},
      {"rules: []\nrules: []", "p.yaml:2: `rules` stands twice"},
      {"- a", "p.yaml:1: the file must be a map"},
      {"rules:\n  action: warn", "p.yaml:1: `rules` must be a list"},
      {"rules:\n- action: warn", "p.yaml:2: an entry of `rules` needs `match`"},
      {"rules:\n- match: {kind: Pod}", "p.yaml:2: an entry of `rules` needs `action`"},
      {"rules:\n- action: warn\n  match: {rule: patch-revert}",
       "p.yaml:3: unknown rule `patch-revert`; did you mean `patch-reverted`?"},
      {"rules:\n- action: warn\n  match: {name: []}", "p.yaml:3: `name` is an empty list"},
      {"rules:\n- action: warn\n  match:\n    name:", "p.yaml:4: `name` has no value"},
      {"rules:\n- action: warn\n  match: {name: {a: b}}", "p.yaml:3: `name` must be a single value"},
  };
  for (const auto& row : cases)
    CHECK(error_of([&] { parse_policy(row.first, "p.yaml", plan::all_rules()); }).cause() == row.second);
}

TEST_CASE("a policy rule matches where every property has a matching pattern") {
  Draft finding = make_finding(checks::patches::kPatchReverted, ObjectRef{"apps/v1", "Deployment", "lab", "web-1"},
                               "spec.containers[name=web].image", "");
  finding.patch = PatchFacts{.manager = "kubectl-set"};
  const auto matches = [&](const std::string& match) {
    return parse_policy("rules: [{action: warn, match: " + match + "}]", "p.yaml", plan::all_rules())
        .rules.front()
        .matches(finding);
  };
  CHECK(matches("{}"));
  CHECK(matches("{rule: patch-*, kind: deployment, name: [db, web-*], namespace: lab, manager: kubectl-*}"));
  CHECK(matches("{path: spec.containers}"));
  CHECK(matches("{path: '*.image'}"));
  CHECK_FALSE(matches("{path: spec.container}"));
  CHECK_FALSE(matches("{kind: Deployment, name: web}"));
}

TEST_CASE("a policy file's rules come before the built-in ones") {
  const Policy strict =
      parse_policy(read_file(DRIFTGATE_SOURCE_DIR "/policies/strict.yaml"), "strict.yaml", plan::all_rules());
  CHECK(strict.rules.size() > default_policy().rules.size());
  CHECK(strict.rules.front().action == Action::kHold);
  CHECK(parse_policy("", "p.yaml", plan::all_rules()).on_unknown == OnUnknown::kHold);
}

}  // namespace driftgate
