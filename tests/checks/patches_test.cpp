#include "base/encoding.hpp"
#include "checks/patches/check.hpp"
#include "support/case.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::checks {
namespace {

void conflicts_over_replicas(Case& upgrade) {
  upgrade.scenario.objects[0].upgrade->conflicts = {{".spec.replicas", "kubectl"}};
}

/// A run saw five replicas at revision 1, and stored that. Now there are `replicas`, at `revision`.
Case after_a_patch(int replicas, int64_t revision) {
  Case before = scaled(5, 1, 5);
  before.scenario.last_revision = 1;
  Case now = scaled(replicas, 1, replicas);
  now.scenario.last_revision = revision;
  for (const StateEdit& edit : before.judgement().edits) edit(now.state);
  return now;
}

}  // namespace

TEST_CASE("a patch holds the upgrade only where the upgrade would undo it") {
  const auto rolls_back = [](Case& upgrade) { upgrade.scenario.subject.upgrade.flags.rolls_back = true; };
  check_rows({{"undone", scaled(5, 1, 1), "hold patch-reverted:hold"},
              {"Helm's own change", scaled(5, 2, 2, "helm"), "permit"},
              {"a controller's", scaled(5, 1, 1, "keda"), "permit patch-reverted:warn"},
              {"taken up", scaled(5, 5, 5), "permit patch-adopted:info"},
              {"taken up, but lost in a rollback", scaled(5, 5, 5).with(rolls_back), "permit patch-adopted:warn"},
              {"left alone", scaled(5, 1, 5), "permit patch-survives:info"},
              {"left alone in a rollback too", scaled(5, 1, 5).with(rolls_back), "permit patch-survives:info"},
              {"another's field", scaled(5, 1, 1).with(conflicts_over_replicas), "hold patch-conflicts:hold"},
              {"another's field that was changed back", scaled(1, 2, 2).with(conflicts_over_replicas),
               "hold patch-conflicts:hold"},
              {"changed back, and applied client-side", scaled(1, 2, 2), "permit"}});
}

TEST_CASE("a patch to a NetworkPolicy is judged by its connections and not by its text") {
  const Json shipped = letting_in("{port: 80}");
  const Json live = letting_in("{port: 80}, {port: 81}");
  const Json as_range = letting_in("{port: 80, endPort: 81}");
  check_rows({{"cut", Case().patched(shipped, live, shipped, shipped), "hold patch-reverted:hold"},
              {"spelled anew", Case().patched(shipped, live, as_range, as_range), "permit patch-adopted:info"}});
}

TEST_CASE("patch-lost tells of a patch that went with a new revision") {
  check_rows({{"gone with a revision", after_a_patch(1, 2), "permit patch-lost:warn"},
              {"taken back by hand", after_a_patch(1, 1), "permit"},
              {"still there", after_a_patch(5, 2), "permit patch-survives:info"}});
}

TEST_CASE("a lost patch is announced once, and reported for a week, or for good where the policy holds for it") {
  Case upgrade = after_a_patch(1, 2);
  const auto news = [&] { return upgrade.judgement().edits.front()(upgrade.state).size(); };
  CHECK(news() == 1);
  CHECK(news() == 0);
  upgrade.scenario.taken_at += std::chrono::days(7);
  CHECK(upgrade.actions() == "warn");
  upgrade.scenario.taken_at += std::chrono::days(1);
  CHECK(upgrade.actions().empty());
  CHECK(upgrade.under("rules: [{match: {rule: patch-lost}, action: hold}]").actions() == "hold");
}

TEST_CASE("free text that an older driftgate stored leaves the state, even in a run that cannot check") {
  for (const bool fails : {false, true}) {
    Case upgrade = Case().keeps(object_of_kind("ConfigMap", "c", "data: {mode: fast}"));
    upgrade.scenario.last_revision = 2;
    if (fails) upgrade.scenario.remarks.errors.emplace_back("no answer");
    const ObjectRef ref = upgrade.scenario.objects[0].ref;
    upgrade.state.memory.patches = {{.id = "a",
                                     .object = ref,
                                     .path = merge::field_path({"data", "mode"}),
                                     .revision = 1,
                                     .whole = true,
                                     .to = "sunshine"},
                                    {.id = "b",
                                     .object = ref,
                                     .path = merge::field_path({"data", "wait"}),
                                     .revision = 1,
                                     .whole = true,
                                     .to = "90s"}};
    for (const StateEdit& edit : upgrade.judgement().edits) edit(upgrade.state);
    const std::string stored = to_text(as_json(upgrade.state));
    CHECK(contains(stored, "90s"));
    CHECK_FALSE(contains(stored, "sunshine"));
    CHECK(at(upgrade.state.memory.patches.at(0).free_text, {"to"}) == "sunshine");
  }
}

TEST_CASE("whether driftgate's own Secret can be read changes no verdict") {
  // The chart has taken up the word, among others. Only the kept value can tell.
  const auto outcome = [](const net::HttpResponse& answer, const std::string& policy) {
    Case upgrade = Case().keeps(object_of_kind("Widget", "w", "spec: {words: [apple, birch, cedar]}"));
    upgrade.scenario.last_revision = 2;
    upgrade.state.memory.patches = {{.id = "a",
                                     .object = upgrade.scenario.objects[0].ref,
                                     .path = merge::field_path({"spec", "words"}),
                                     .revision = 1,
                                     .in_secret = true}};
    return upgrade.under(policy).with(answering("-patches", answer)).outcome();
  };
  const Json kept = yaml("{a: {path: [spec, words], from: [apple], to: [apple, birch]}}");
  const net::HttpResponse secret{.status = 200,
                                 .body = to_text({{"data", {{"patches.json", base64_encode(to_text(kept))}}}})};
  const std::string holding = "rules: [{match: {rule: patch-lost}, action: hold}]";
  CHECK(outcome(secret, "rules: []") == "permit");
  for (const net::HttpResponse& trouble : {no_right(), refusal_of(503, "down")}) {
    CHECK(outcome(trouble, "rules: []") == "permit patch-lost:warn");
    CHECK(outcome(trouble, holding) == outcome(secret, holding));
  }
}

TEST_CASE("an id that would hash hidden text takes in a uid, and an acceptance of the former id still counts") {
  Case upgrade = scaled(1, 2, 2);
  upgrade.scenario.objects[0].upgrade->conflicts = {{".spec.x[path=\"hand-otter\"]", "kubectl"}};
  const std::string former = upgrade.plan().findings.at(0).id;
  upgrade.redactor.learn("hand-otter");
  const Finding finding = upgrade.plan().findings.at(0);
  CHECK(finding.path == "spec.x[path=(redacted)]");
  upgrade.scenario.objects[0].live.edit()["metadata"]["uid"] = "another";
  CHECK_FALSE(is_listed(upgrade.plan().findings.at(0).id, {former, finding.id}));
  upgrade.state.acceptances = {{.finding = former, .revision = upgrade.scenario.subject.revision}};
  CHECK(upgrade.outcome() == "permit patch-conflicts:warn");
}

TEST_CASE("where room runs out, patches lose their values before they are forgotten") {
  const KnownPatch large{.whole = true, .to = std::string(4000, 'x')};
  const std::vector<KnownPatch> kept = patches::patches_that_fit(std::vector(100, large));
  REQUIRE(kept.size() == 100);
  CHECK(kept.front().whole);
  CHECK_FALSE(kept.back().whole);
  CHECK(to_text(as_json(Memory{.patches = patches::patches_that_fit(std::vector(5000, large))})).size() < 210000);
}

TEST_CASE("what the server fills in or clears for a patch is no patch of its own") {
  const auto edit = [](const std::string& shipped, const std::string& live) {
    const Json service = object_of_kind("Service", "web", "spec: {" + shipped + "}");
    return Case().patched(service, object_of_kind("Service", "web", "spec: {" + live + "}"), service, service);
  };
  const std::string opened = "type: LoadBalancer, allocateLoadBalancerNodePorts: true, externalTrafficPolicy: ";
  const char* one = "hold patch-reverted:hold";
  check_rows({{"filled in", edit("type: ClusterIP", opened + "Cluster"), one},
              {"cleared", edit(opened + "Local", "type: ClusterIP"), one},
              {"chosen too", edit("type: ClusterIP", opened + "Local"), "hold patch-reverted:hold patch-reverted:hold"},
              {"by itself", edit(opened + "Local", opened + "Cluster"), one}});
  // A stored acceptance names that id.
  CHECK(edit("type: ClusterIP", opened + "Cluster").plan().findings.at(0).id ==
        edit("type: ClusterIP", "type: LoadBalancer").plan().findings.at(0).id);
}

}  // namespace driftgate::checks
