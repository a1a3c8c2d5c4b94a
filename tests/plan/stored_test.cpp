#include "plan/stored.hpp"

#include "plan/checks.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::plan {
namespace {

Time policy_day(int number) { return Time(std::chrono::days(20000 + number)); }

State state_with_policy(const std::string& text) {
  State state;
  store_pods_policy(state, parse_policy(text, "policy.yaml", all_rules()), policy_day(0));
  return read_state({{"data", {{kStateKey, to_text(as_json(state))}}}});
}

}  // namespace

TEST_CASE("the CronJob's policy comes back from the state for a week") {
  const State state = state_with_policy("onUnknown: leave\nrules: [{match: {name: 'no'}, action: warn}]");
  const Policy policy = pods_policy(state, policy_day(7)).value_or(Policy{});
  CHECK(policy.on_unknown == OnUnknown::kLeave);
  CHECK(policy.rules.size() == default_policy().rules.size() + 1);
  CHECK(policy.rules.at(0).match.at("name") == Strings{"no"});
  CHECK_FALSE(pods_policy(state, policy_day(8)));
}

TEST_CASE("a policy too large to store is asked for, and never taken to be the default") {
  const State state = state_with_policy("rules: [{match: {}, action: hold, reason: " + std::string(70000, 'x') + "}]");
  CHECK(contains(error_of([&] { pods_policy(state, policy_day(0)); }).cure(), "--policy"));
}

}  // namespace driftgate::plan
