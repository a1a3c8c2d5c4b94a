#include "plan/gate.hpp"

#include "support/catch.hpp"

namespace driftgate::plan {

TEST_CASE("the switch follows from the verdict and from how it stands") {
  using Gate = GateDecision::Case;
  using enum Verdict;
  const SwitchState running;
  const SwitchState ours{.paused = true, .owned_by_us = true};
  struct GateRow {
    const char* story;
    SwitchState upgrader;
    Verdict verdict;
    Gate expected;
    OnUnknown on_unknown = OnUnknown::kHold;
    bool observes = false;
  };
  for (const GateRow& row : std::vector<GateRow>{
           {"permit", running, kPermit, Gate::kRuns},
           {"hold", running, kHold, Gate::kPause},
           {"unknown", running, kUnknown, Gate::kPause},
           {"still held", ours, kHold, Gate::kStaysPaused},
           {"unknown while paused", ours, kUnknown, Gate::kStaysPaused},
           {"no longer held", ours, kPermit, Gate::kResume},
           {"left running", running, kUnknown, Gate::kLeftOnUnknown, OnUnknown::kLeave},
           {"left paused", ours, kUnknown, Gate::kLeftOnUnknown, OnUnknown::kLeave},
           {"leave does not cover a hold", running, kHold, Gate::kPause, OnUnknown::kLeave},
           {"the pause was undone", {.paused_reason = "a"}, kHold, Gate::kPauseAgain},
           {"only our annotation", {.paused = true, .paused_reason = "a"}, kPermit, Gate::kOthersPause},
           {"shared", {.paused = true, .owned_by_us = true, .other_owner = "ana"}, kPermit, Gate::kOthersPause},
           {"the chart's", {.paused = true, .chart_pauses = true, .owned_by_us = true}, kPermit, Gate::kOthersPause},
           {"a hold in mid-upgrade", {.running = "a"}, kHold, Gate::kPause},
           {"that would fail it", {.running = "a", .pause_may_conflict = true}, kHold, Gate::kDeferred},
           {"unknown in mid-upgrade", {.running = "a"}, kUnknown, Gate::kDeferred},
           {"a trial begins no pause", running, kHold, Gate::kObserved, OnUnknown::kHold, true},
           {"a trial keeps one", ours, kHold, Gate::kStaysPaused, OnUnknown::kHold, true},
           {"a trial ends one", ours, kPermit, Gate::kResume, OnUnknown::kHold, true},
           {"no resume in mid-upgrade",
            {.paused = true, .owned_by_us = true, .running = "a"},
            kPermit,
            Gate::kDeferred},
       }) {
    CAPTURE(row.story);
    Plan plan{.subject = {.upgrader = row.upgrader}, .verdict = row.verdict};
    decide_gate({{&plan, row.on_unknown}}, row.observes);
    CHECK(plan.gate.situation == row.expected);
  }
}

TEST_CASE("without an upgrader there is no switch to move") {
  Plan plan{.verdict = Verdict::kHold};
  decide_gate({{&plan}});
  CHECK(plan.gate.action() == GateAction::kNone);
}

TEST_CASE("the gravest of an upgrader's releases decides its switch") {
  using Gate = GateDecision::Case;
  using enum Verdict;
  const auto decided = [](Verdict first, OnUnknown on_unknown, Verdict second) {
    const SwitchState ours{.paused = true, .owned_by_us = true};
    Plan web{.subject = {.namespace_name = "lab", .name = "web", .upgrader = ours}, .verdict = first};
    Plan db{.subject = {.namespace_name = "lab", .name = "db", .upgrader = ours}, .verdict = second};
    decide_gate({{&web, on_unknown}, {&db}});
    CHECK(web.gate.situation == db.gate.situation);
    return std::tuple(web.gate.situation, web.gate.other_release, db.gate.other_release);
  };
  CHECK(decided(kPermit, OnUnknown::kHold, kPermit) == std::tuple(Gate::kResume, "", ""));
  CHECK(decided(kPermit, OnUnknown::kHold, kHold) == std::tuple(Gate::kStaysPaused, "lab/db", ""));
  CHECK(decided(kUnknown, OnUnknown::kHold, kPermit) == std::tuple(Gate::kStaysPaused, "", "lab/web"));
  CHECK(decided(kUnknown, OnUnknown::kLeave, kPermit) == std::tuple(Gate::kLeftOnUnknown, "", "lab/web"));
  CHECK(decided(kUnknown, OnUnknown::kLeave, kUnknown) == std::tuple(Gate::kStaysPaused, "lab/db", ""));
}

}  // namespace driftgate::plan
