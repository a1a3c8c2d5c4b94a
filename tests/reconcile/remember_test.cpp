#include "plan/checks.hpp"
#include "plan/gate.hpp"
#include "reconcile/store.hpp"
#include "support/catch.hpp"

namespace driftgate::reconcile {
namespace {

using namespace std::chrono_literals;

/// Runs of `reconcile` on one release.
struct Announcing {
  State state;
  Policy policy = default_policy();
  Subject subject{.upgrader = SwitchState{}, .installed = "1.0.0", .target = "1.1.0"};

  /// What is announced: "changed", "reminder" or nothing.
  std::string at(std::chrono::hours hour, Verdict verdict) {
    Plan plan{.subject = subject, .verdict = verdict};
    plan.held = plan::hold_so_far(plan, state, policy.on_unknown, Time(hour));
    const std::vector<Notification> news = remember(state, {.plan = plan, .policy = policy}, Time(hour));
    if (news.empty()) return "";
    return news.front().kind == Notification::Kind::kReminder ? "reminder" : "changed";
  }
};

}  // namespace

TEST_CASE("a verdict is announced when it changes, and a hold again each day") {
  Announcing runs;
  CHECK(runs.at(0h, Verdict::kPermit).empty());
  CHECK(runs.at(1h, Verdict::kHold) == "changed");
  CHECK(runs.at(24h, Verdict::kHold).empty());
  CHECK(runs.at(25h, Verdict::kHold) == "reminder");
  CHECK(runs.at(26h, Verdict::kHold).empty());
  CHECK(runs.at(27h, Verdict::kPermit) == "changed");
  CHECK(runs.at(99h, Verdict::kPermit).empty());
}

TEST_CASE("a fault that comes and goes is announced once, and its end when it stays away") {
  for (const Verdict between : {Verdict::kPermit, Verdict::kHold}) {
    Announcing runs;
    runs.at(0h, between);
    CHECK(runs.at(1h, Verdict::kUnknown) == "changed");
    for (int hour = 2; hour < 11; ++hour)
      CHECK(runs.at(std::chrono::hours(hour), hour % 3 == 1 ? Verdict::kUnknown : between).empty());
    CHECK(runs.at(11h, between).empty());
    CHECK(runs.at(12h, between).empty());
    CHECK(runs.at(13h, between) == "changed");
  }
}

TEST_CASE("a new verdict after a fault is announced at once") {
  Announcing runs;
  runs.at(0h, Verdict::kPermit);
  runs.at(1h, Verdict::kUnknown);
  CHECK(runs.at(2h, Verdict::kHold) == "changed");
}

TEST_CASE("the policy can turn reminders off") {
  Announcing runs{.policy = parse_policy("remindAfter: never", "p.yaml", plan::all_rules())};
  CHECK(runs.at(0h, Verdict::kHold) == "changed");
  CHECK(runs.at(999h, Verdict::kHold).empty());
}

TEST_CASE("an upgrade in progress is neither news nor a hold") {
  Announcing runs;
  runs.at(0h, Verdict::kPermit);
  runs.subject.upgrader->running = "upgrade-1";
  CHECK(runs.at(1h, Verdict::kUnknown).empty());
  CHECK_FALSE(runs.state.memory.held);
  CHECK(runs.at(2h, Verdict::kPermit).empty());
}

TEST_CASE("a hold keeps its age through an unknown, and withholds only what is newer than installed") {
  Announcing runs;
  runs.at(1h, Verdict::kHold);
  for (const char* target : {"1.10.0", "1.2.0", "1.0.0", ""}) {
    runs.subject.target = target;
    runs.at(2h, Verdict::kUnknown);
  }
  CHECK(runs.state.memory.held.value_or(Held{}).since == Time(1h));
  CHECK(runs.state.memory.held.value_or(Held{}).withheld == Strings{"1.1.0", "1.2.0", "1.10.0"});
  runs.subject.installed = "1.2.0";
  runs.at(3h, Verdict::kHold);
  CHECK(runs.state.memory.held.value_or(Held{}).withheld == Strings{"1.10.0"});
}

TEST_CASE("an unknown that leaves the upgrader running is no hold") {
  Announcing runs{.policy = parse_policy("onUnknown: leave", "p.yaml", plan::all_rules())};
  CHECK(runs.at(0h, Verdict::kUnknown) == "changed");
  CHECK_FALSE(runs.state.memory.held);
}

TEST_CASE("a hold whose state was deleted takes its age from the pause") {
  Announcing runs;
  runs.subject.upgrader = SwitchState{.paused = true, .owned_by_us = true, .paused_at = Time(3h)};
  runs.at(50h, Verdict::kHold);
  CHECK(runs.state.memory.held.value_or(Held{}).since == Time(3h));
}

TEST_CASE("the history keeps the last twenty changes") {
  Announcing runs;
  for (int hour = 0; hour < 50; ++hour) {
    runs.at(std::chrono::hours(hour), hour % 2 == 0 ? Verdict::kHold : Verdict::kPermit);
  }
  REQUIRE(runs.state.memory.history.size() == 20);
  CHECK(runs.state.memory.history.front().at == Time(30h));
}

}  // namespace driftgate::reconcile
