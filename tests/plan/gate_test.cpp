#include "plan/gate.hpp"

#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("the switch follows from the verdict and from how it stands") {
  using Gate = GateDecision::Case;
  using enum Verdict;
  const Switch running;
  const Switch ours{.paused = true, .owned_by_us = true};
  struct GateRow {
    const char* story;
    Switch upgrader;
    Verdict verdict;
    Gate expected;
    OnUnknown on_unknown = OnUnknown::kHold;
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
           {"no pause in mid-upgrade", {.running = "a"}, kHold, Gate::kDeferred},
           {"no resume in mid-upgrade",
            {.paused = true, .owned_by_us = true, .running = "a"},
            kPermit,
            Gate::kDeferred},
       }) {
    CAPTURE(row.story);
    const Plan plan{.subject = {.upgrader = row.upgrader}, .verdict = row.verdict};
    CHECK(decide_gate(plan, row.on_unknown).situation == row.expected);
  }
}

TEST_CASE("without an upgrader there is no switch to move") {
  CHECK(decide_gate({.verdict = Verdict::kHold}, OnUnknown::kHold).action() == GateAction::kNone);
}

}  // namespace driftgate
