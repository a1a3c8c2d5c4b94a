#include "judge/judge.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

Json deployment_with(int replicas, const std::string& manager = "helm") {
  Json object = yaml(R"(metadata: {uid: u, managedFields: [{fieldsV1: {"f:spec": {"f:replicas": {}}}}]})");
  object["metadata"]["managedFields"][0]["manager"] = manager;
  object["spec"]["replicas"] = replicas;
  return object;
}

/// A Deployment that was shipped with one replica.
Snapshot scaled(int live, int target, int after, const std::string& manager = "kubectl") {
  Snapshot snapshot{.subject = {.namespace_name = "lab", .name = "web", .installed = "1.0.0", .target = "1.1.0"}};
  snapshot.rendered = true;
  snapshot.objects.push_back({.ref = {"apps/v1", "Deployment", "lab", "web"},
                              .shipped = deployment_with(1),
                              .unpatched = deployment_with(1),
                              .live = deployment_with(live, manager),
                              .target = deployment_with(target),
                              .upgrade = Prediction{.after = deployment_with(after)}});
  return snapshot;
}

std::string outcome(const Snapshot& snapshot, const char* policy = "") {
  const Plan plan = judge(snapshot, parse_policy(policy, "p.yaml"));
  std::string text = to_string(plan.verdict);
  for (const Finding& finding : plan.findings) text += " " + to_string(finding.rule) + ":" + to_string(finding.action);
  return text;
}

std::string first_id(const Snapshot& snapshot) { return judge(snapshot, default_policy()).findings.at(0).id; }

}  // namespace

TEST_CASE("a patch holds the upgrade only where the upgrade would undo it") {
  CHECK(outcome(scaled(1, 2, 2, "helm")) == "permit");
  CHECK(outcome(scaled(5, 1, 1)) == "hold patch-reverted:hold");
  CHECK(outcome(scaled(5, 5, 5)) == "permit patch-adopted:info");
  CHECK(outcome(scaled(5, 1, 5)) == "permit patch-survives:info");
  CHECK(outcome(scaled(5, 1, 1, "keda")) == "permit patch-reverted:warn");
}

TEST_CASE("a conflict or a refusal holds the upgrade") {
  Snapshot snapshot = scaled(5, 1, 1);
  snapshot.objects[0].upgrade->conflicts = {{.field = ".spec.replicas", .manager = "kubectl"}};
  CHECK(outcome(snapshot) == "hold patch-conflicts:hold");
  snapshot.objects[0].upgrade = Prediction{.after = snapshot.objects[0].live, .refusal = Refusal{.reason = "no"}};
  CHECK(outcome(snapshot) == "hold upgrade-fails:hold");
}

TEST_CASE("an adopted patch is a warning where a failed upgrade rolls back") {
  Snapshot snapshot = scaled(5, 5, 5);
  snapshot.subject.upgrade.flags.rolls_back = true;
  CHECK(outcome(snapshot) == "permit patch-adopted:warn");
}

TEST_CASE("an error is never a permit, and a hold outranks it") {
  Snapshot snapshot = scaled(5, 1, 1);
  snapshot.errors.emplace_back("cannot read");
  CHECK(outcome(snapshot) == "hold patch-reverted:hold");
  snapshot.objects.clear();
  CHECK(outcome(snapshot) == "unknown");
}

TEST_CASE("the first policy rule that matches sets the action") {
  CHECK(outcome(scaled(5, 1, 1),
                "rules: [{match: {name: db}, action: hold}, {match: {name: web}, action: info},"
                " {match: {}, action: hold}]") == "permit patch-reverted:info");
}

TEST_CASE("a finding that a policy makes hold names its way out") {
  const Plan plan = judge(scaled(5, 1, 5), parse_policy("rules: [{match: {}, action: hold}]", "p.yaml"));
  CHECK(plan.verdict == Verdict::kHold);
  CHECK(contains(join(remedy_lines(plan.findings.at(0).remedy), "\n"), "driftgate accept " + plan.findings.at(0).id));
}

TEST_CASE("an acceptance lifts its own finding until it expires") {
  Snapshot snapshot = scaled(5, 1, 1);
  snapshot.state.acceptances = {{.finding = "another"}};
  CHECK(outcome(snapshot) == "hold patch-reverted:hold");
  snapshot.state.acceptances = {{.finding = first_id(snapshot), .until = snapshot.taken_at + std::chrono::seconds(1)}};
  CHECK(outcome(snapshot) == "permit patch-reverted:warn");
  snapshot.taken_at += std::chrono::seconds(1);
  CHECK(outcome(snapshot) == "hold patch-reverted:hold");
}

TEST_CASE("a patch's id changes with the patch and not with the target version") {
  Snapshot later = scaled(5, 2, 2);
  later.subject.target = "2.0.0";
  CHECK(first_id(later) == first_id(scaled(5, 1, 1)));
  CHECK(first_id(later) != first_id(scaled(6, 1, 1)));
}

TEST_CASE("neither a policy nor an acceptance lifts a hold by hand") {
  Snapshot snapshot;
  snapshot.state.hold = Signature{.by = "ana", .reason = "audit"};
  snapshot.state.acceptances = {{.finding = first_id(snapshot)}};
  CHECK(outcome(snapshot, "rules: [{match: {}, action: info}]") == "hold held-by-hand:hold");
}

}  // namespace driftgate
