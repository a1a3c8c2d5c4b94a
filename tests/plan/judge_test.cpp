#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate::plan {
namespace {

std::string first_id(Case upgrade) { return upgrade.plan().findings.at(0).id; }

}  // namespace

TEST_CASE("an error is never a permit, and a hold outranks it") {
  Case upgrade = scaled(5, 1, 1);
  upgrade.scenario.remarks.errors.emplace_back("cannot read");
  CHECK(upgrade.outcome() == "hold patch-reverted:hold");
  upgrade.scenario.objects.clear();
  CHECK(upgrade.outcome() == "unknown");
}

TEST_CASE("a fault in one check does not keep another from holding") {
  Case upgrade = scaled(5, 1, 1).adds(letting_in("{port: 80}"));
  upgrade.server->answers["networkpolicies"] = refusal_of(503, "etcd is down");
  CHECK(upgrade.outcome() == "hold patch-reverted:hold");
  CHECK(upgrade.plan().errors.size() == 1);
}

TEST_CASE("the first policy rule that matches sets the action") {
  const char* file =
      "rules: [{match: {name: db}, action: hold}, {match: {name: web}, action: info}, {match: {}, action: hold}]";
  CHECK(scaled(5, 1, 1).under(file).outcome() == "permit patch-reverted:info");
}

TEST_CASE("a finding that a policy makes hold names its way out") {
  const Plan plan = scaled(5, 1, 5).under("rules: [{match: {}, action: hold}]").plan();
  CHECK(plan.verdict == Verdict::kHold);
  CHECK(contains(join(remedy_lines(plan.findings.at(0).remedy), "\n"), "driftgate accept " + plan.findings.at(0).id));
}

TEST_CASE("an acceptance lifts its own finding until it expires") {
  Case upgrade = scaled(5, 1, 1);
  upgrade.state.acceptances = {{.finding = "another"}};
  CHECK(upgrade.outcome() == "hold patch-reverted:hold");
  upgrade.state.acceptances = {
      {.finding = first_id(upgrade), .signature = {.until = upgrade.scenario.taken_at + std::chrono::seconds(1)}}};
  CHECK(upgrade.outcome() == "permit patch-reverted:warn");
  upgrade.scenario.taken_at += std::chrono::seconds(1);
  CHECK(upgrade.outcome() == "hold patch-reverted:hold");
}

TEST_CASE("a patch's id changes with the patch and not with the target version") {
  Case later = scaled(5, 2, 2);
  later.scenario.subject.target = "2.0.0";
  CHECK(first_id(later) == first_id(scaled(5, 1, 1)));
  CHECK(first_id(later) != first_id(scaled(6, 1, 1)));
}

TEST_CASE("held-by-hand holds until the hold is lifted, whatever the policy and the acceptances say") {
  Case upgrade = Case().under("rules: [{match: {}, action: info}]");
  upgrade.state.hold = Signature{.by = "ana", .reason = "audit"};
  upgrade.state.acceptances = {{.finding = first_id(upgrade)}};
  CHECK(upgrade.outcome() == "hold held-by-hand:hold");
  upgrade.state.resumed = std::exchange(upgrade.state.hold, std::nullopt);
  CHECK(upgrade.outcome() == "permit");
}

TEST_CASE("the table in the manual has each rule, with its action, and no other") {
  const Strings lines = split(read_file(DRIFTGATE_SOURCE_DIR "/docs/rules.md"), '\n');
  const auto rows_like = [&](const std::string& start) {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line.starts_with(start); });
  };
  for (const Rule& rule : all_rules()) {
    const std::string name(rule.name);
    CAPTURE(name);
    CHECK(rows_like("| [`" + name + "`](#" + name + ") | " + to_string(rule.action) + " |") == 1);
  }
  CHECK(rows_like("| [`") == std::ssize(all_rules()));
}

}  // namespace driftgate::plan
