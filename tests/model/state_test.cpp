#include "model/state.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

Json config_map_with(const std::string& state) {
  Json config_map = yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: driftgate-web, namespace: lab}}");
  config_map["data"]["state.json"] = state;
  return config_map;
}

}  // namespace

TEST_CASE("state is written as it was read, with the fields of later versions") {
  const Json stored = yaml(R"(
format: 1
acceptances:
  - {finding: 4be1a09c, revision: 7, by: ana, at: "2026-01-02T03:04:05Z", reason: old, until: "2026-01-04T03:04:05Z"}
  - {finding: 0badcafe, revision: 7, by: ben, at: "2026-01-02T03:04:06Z", reason: fine, until: null}
hold: {by: ana, at: "2026-01-02T03:04:07Z", reason: audit}
resumed: {by: ben, at: "2026-01-01T00:00:00Z", reason: ""}
history: [{at: "2026-01-02T03:04:05Z", verdict: hold, installed: 1.0.0, target: null, why: a patch}]
held: {since: "2026-01-02T03:04:05Z", withheld: [1.1.0]}
withheldFrom: "sha256:4be1a09c0badcafe"
told: {verdict: unknown, before: hold, steadyRuns: 2}
missing: {1.1.0: "2026-01-02T03:04:05Z"}
installation: "2026-01-01T00:00:00.123456789Z"
runs: {upgrade: {begun: 12, stored: 11, scheduled: 12, dueAt: "2026-01-02T03:04:05Z"}}
announcedAt: "2026-01-02T03:04:05Z"
outbox: [{id: a}]
patches:
  - {id: a, finding: b, object: {apiVersion: v1, kind: Pod, namespace: lab, name: web}, revision: 7, manager: ana,
     path: [spec, containers, {key: {name: web}, defaults: {name: null}}, image], values: {from: null, to: "web:2"},
     adoptedBy: 1.1.0, lostAt: "2026-01-02T03:04:05Z", lostWith: 8}
fromTheFuture: [1]
)");
  const Json written = as_json(read_state(config_map_with(to_text(stored))));
  for (const auto& [key, value] : map_at(stored, {})) CHECK(at(written, {key}) == value);
}

TEST_CASE("the cache of version 0.2.0 is dropped, and the rest of its state stays") {
  const Json written = as_json(read_state(config_map_with(R"({"format": 1, "seen": "abc", "installation": "x"})")));
  CHECK_FALSE(written.contains("seen"));
  CHECK(text_at(written, {"installation"}) == "x");
}

TEST_CASE("an acceptance ends with its installation") {
  const auto stands = [](const std::string& stored, const std::string& current) {
    State state{.acceptances = {{"a"}}, .installation = stored};
    state.enter_installation(current);
    return !state.acceptances.empty();
  };
  CHECK(stands("2026-01-01T00:00:00.1Z", "2026-01-01T00:00:00.1Z"));
  CHECK(stands("2026-01-01T00:00:00.1Z", ""));
  CHECK_FALSE(stands("2026-01-01T00:00:00.1Z", "2026-01-01T00:00:00.2Z"));
  CHECK(stands("", "2026-01-01T00:00:00.1Z"));
}

TEST_CASE("the upgrader's copy of a hold by hand counts, unless it was lifted since") {
  const auto is_held = [](const std::string& mark, const std::string& lifted_at) {
    State state;
    if (const auto time = parse_time(lifted_at)) state.resumed = Signature{.at = *time};
    state.recover_hold(SwitchState{.holds = yaml(mark)}, "web");
    return state.hold.has_value();
  };
  const std::string mark = R"(web: {by: ana, at: "2026-01-02T00:00:00Z", reason: audit})";
  CHECK(is_held(mark, ""));
  CHECK(is_held(mark, "2026-01-01T00:00:00Z"));
  CHECK_FALSE(is_held(mark, "2026-01-02T00:00:00Z"));
  CHECK_FALSE(is_held(replace_all(mark, "web", "db"), ""));
}

TEST_CASE("without a ConfigMap nothing is held or accepted") {
  const State state = read_state(nullptr);
  CHECK_FALSE(state.hold);
  CHECK(state.acceptances.empty());
}

TEST_CASE("damaged state is an error, never an empty state") {
  const std::vector<std::pair<const char*, std::string>> cases = {
      {R"({"format": 1, "ho)", "state.json is missing or not JSON"},
      {"[]", "it names no format"},
      {R"({"format": 1, "acceptances": "a"})", "`acceptances` is not a list"},
      {R"({"format": 1, "history": [{"verdict": "maybe"}]})", "`verdict` is not a verdict"},
      {R"({"format": 1, "patches": [{"object": {"name": "web"}}]})", "a patch has no object or no path"},
      {R"({"format": 1, "hold": true})", "`at` is not a time"},
      {R"({"format": 1, "acceptances": [{"at": "2026-01-02T03:04:05Z", "until": 1}]})", "`until` is not a time"},
  };
  for (const auto& row : cases) {
    CHECK(error_of([&] { read_state(config_map_with(row.first)); }).cause() ==
          "the state in ConfigMap lab/driftgate-web is damaged: " + row.second);
  }
}

TEST_CASE("state in a newer format is refused") {
  CHECK(error_of([] { read_state(config_map_with(R"({"format": 99})")); }).cause() ==
        "the state in ConfigMap lab/driftgate-web has format 99, from a newer driftgate");
}

}  // namespace driftgate
