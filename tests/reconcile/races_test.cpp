#include "cli/commands.hpp"
#include "reconcile/stage.hpp"
#include "support/catch.hpp"

// Histories that take too many coincidences for a slice of the random ones to reach them.
namespace driftgate::histories {
namespace {

struct Script {
  Script(Bench& bench, size_t app_count) : world(app_count, bench.server.url()), stage(bench, world, oracle) {}

  Stage::Actor& launch(const Call& call = {}, const Strings& words = {"reconcile"}) {
    world.now += std::chrono::seconds(1);
    for (Stage::Actor& actor : stage.actors) actor.call.is_disturbed = true;
    return stage.launch(call, words,
                        [](const cli::Options& options) { return cli::run_verb(options) == cli::kExitOk; });
  }
  void run(const Call& call = {}, const Strings& words = {"reconcile"}) { stage.advance(launch(call, words)); }
  /// False where it has ended within that many requests.
  bool waits(Stage::Actor& actor, size_t requests) { return !stage.advance(actor, {requests}).has_value(); }
  void hold() { run({.act = Act::kHold}, {"hold", "--reason", "audit"}); }
  App& app() { return world.apps.back(); }

  World world;
  Oracle oracle{world};
  Stage stage;
};

/// Plays it with 1, 2, 3 and so on, for as long as it returns true.
std::string violations_of(const std::function<bool(Script&, size_t)>& play, size_t app_count = 1) {
  Bench bench;
  for (size_t moment = 1;; ++moment) {
    Script script(bench, app_count);
    const bool goes_on = play(script, moment);
    if (!script.oracle.violations.empty())
      return "at request " + std::to_string(moment) + ": " + join(script.oracle.violations, "; ");
    if (!goes_on) return "none";
  }
}

}  // namespace

TEST_CASE("an older run leaves the reason that a newer one gave for the pause") {
  const std::string found = violations_of([](Script& it, size_t moment) {
    World::publish(it.app(), 10, true);
    it.run();
    Stage::Actor& older = it.launch({.cache = Cache::kDown});
    if (!it.waits(older, moment)) return false;
    it.run();
    it.stage.advance(older);
    return true;
  });
  CHECK(found == "none");
}

TEST_CASE("an older run does not resume after a newer one has left the pause as it was") {
  const std::string found = violations_of([](Script& it, size_t moment) {
    it.run({.cache = Cache::kDown});
    Stage::Actor& older = it.launch();
    if (!it.waits(older, moment)) return false;
    it.run({.cache = Cache::kDown});
    it.stage.advance(older);
    return true;
  });
  CHECK(found == "none");
}

TEST_CASE("a run keeps a withheld version that another stored while it planned") {
  const std::string found = violations_of([](Script& it, size_t moment) {
    it.world.edit(it.app(), 11);
    World::publish(it.app(), 10, true);
    Stage::Actor& older = it.launch();
    it.stage.advance(older, {.writes = 1});
    Stage::Actor& newer = it.launch({.cache = Cache::kStale});
    if (!it.waits(newer, moment)) return false;
    it.stage.advance(older);
    it.stage.advance(newer);
    it.world.edit(it.app(), 10);
    it.run({.cache = Cache::kStale});
    return true;
  });
  CHECK(found == "none");
}

TEST_CASE("a run that tidies up after one hold by hand leaves the copy of the next") {
  const std::string found = violations_of([](Script& it, size_t moment) {
    it.hold();
    Stage::Actor& slow = it.launch();
    it.waits(slow, 1);
    it.run({.act = Act::kResume}, {"resume"});
    if (!it.waits(slow, moment)) return false;
    it.hold();
    it.stage.advance(slow);
    it.world.store.replace(it.app().state_path(), nullptr, "");
    it.oracle.state_was_replaced(0);
    it.run();
    return true;
  });
  CHECK(found == "none");
}

TEST_CASE("a version that was rolled back is held when it returns after a lower one was installed") {
  const std::string found = violations_of([](Script& it, size_t /*moment*/) {
    for (int i = 0; i < 2; ++i) World::publish(it.app(), 10, false);
    it.world.upgrade(it.app(), 2);
    it.world.upgrade(it.app(), 0, true);
    it.world.upgrade(it.app(), 1);
    it.run();
    return false;
  });
  CHECK(found == "none");
}

TEST_CASE("the guard for one release stops the Job while another of its releases holds") {
  const auto play = [](Script& it, size_t /*moment*/) {
    for (const int limit : {11, 10}) {
      it.world.edit(it.app(), limit);
      it.run({.act = Act::kGuard, .only = 0}, {"--plan", "--guard"});
    }
    return false;
  };
  const std::string found = violations_of(play, 2);
  CHECK(found == "none");
}

}  // namespace driftgate::histories
