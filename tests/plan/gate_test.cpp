#include "plan/gate.hpp"

#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("the switch follows from the verdict and from how it stands") {
  using Case = GateDecision::Case;
  using enum Verdict;
  const Switch running;
  const Switch ours{.paused = true, .owned_by_us = true};
  struct Row {
    const char* story;
    Switch upgrader;
    Verdict verdict;
    Case expected;
    OnUnknown on_unknown = OnUnknown::kHold;
  };
  for (const Row& row : std::vector<Row>{
           {"permit", running, kPermit, Case::kRuns},
           {"hold", running, kHold, Case::kPause},
           {"unknown", running, kUnknown, Case::kPause},
           {"still held", ours, kHold, Case::kStaysPaused},
           {"unknown while paused", ours, kUnknown, Case::kStaysPaused},
           {"no longer held", ours, kPermit, Case::kResume},
           {"left running", running, kUnknown, Case::kLeftOnUnknown, OnUnknown::kLeave},
           {"left paused", ours, kUnknown, Case::kLeftOnUnknown, OnUnknown::kLeave},
           {"leave does not cover a hold", running, kHold, Case::kPause, OnUnknown::kLeave},
           {"the pause was undone", {.paused_reason = "a"}, kHold, Case::kPauseAgain},
           {"only our annotation", {.paused = true, .paused_reason = "a"}, kPermit, Case::kOthersPause},
           {"shared", {.paused = true, .owned_by_us = true, .other_owner = "ana"}, kPermit, Case::kOthersPause},
           {"the chart's", {.paused = true, .chart_pauses = true, .owned_by_us = true}, kPermit, Case::kOthersPause},
           {"no pause in mid-upgrade", {.running = "a"}, kHold, Case::kDeferred},
           {"no resume in mid-upgrade",
            {.paused = true, .owned_by_us = true, .running = "a"},
            kPermit,
            Case::kDeferred},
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
