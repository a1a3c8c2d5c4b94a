#include "cli/commands.hpp"
#include "reconcile/history.hpp"

namespace driftgate::histories {
namespace {

/// Stands for the real ids until the line is parsed, which is done once for each line.
constexpr const char* kSomeId = "0000aaaa";

}  // namespace

Stage::Actor& History::launch(Call call, const Strings& words, const Strings& findings) {
  say("driftgate " + replace_all(join(words, " "), kSomeId, call.accepted ? call.accepted->rule : "") +
      (call.only ? " --release " + world_.apps[*call.only].name : "") + (call.is_scheduled ? ", scheduled" : "") +
      (call.cache == Cache::kStale ? ", with a stale index" : "") +
      (call.cache == Cache::kDown ? ", with the repository down" : ""));
  return stage_.launch(std::move(call), words, [findings](cli::Options options) {
    if (!findings.empty()) options.findings = findings;
    return cli::run_verb(options) == cli::kExitOk;
  });
}

void History::drive(Stage::Actor& actor) {
  const size_t most = (actor.call.act == Act::kReconcile ? 20 : 6) * world_.apps.size();
  const Leash leash = chance(2) ? Leash{.requests = 1 + dice_.below(most)} : Leash{.writes = dice_.below(3)};
  if (stage_.advance(actor, leash).has_value()) return;
  const Loopback::Request& next = actor.waiting.front();
  const bool dies = chance(4) || stage_.actors.size() == Bench::kSeats;
  steps_.back() += "; command " + std::to_string(actor.call.launched) + (dies ? " is killed" : " waits") +
                   " before it can " + next.method + " " + split(next.path, '/').back();
  if (dies) stage_.kill(actor);
}

void History::start(Call call, const Strings& words, const Strings& findings) {
  if (world_.apps.size() > 1 && chance(3)) call.only = app_;
  const size_t one_in = call.act == Act::kReconcile ? 2 : 3;
  Stage::Actor& actor = launch(std::move(call), words, findings);
  if (chance(one_in)) return drive(actor);
  stage_.advance(actor);
}

void History::go_on() {
  Stage::Actor& actor = *std::next(stage_.actors.begin(), static_cast<int>(dice_.below(stage_.actors.size())));
  say("command " + std::to_string(actor.call.launched) + " goes on");
  if (chance(3)) return drive(actor);
  stage_.advance(actor);
}

void History::end_commands() {
  while (!stage_.actors.empty()) {
    for (Stage::Actor& actor : stage_.actors) actor.call.is_disturbed = true;
    go_on();
  }
}

void History::reconcile() {
  const Cache cache = chance(15) ? Cache::kDown : some_cache();
  start({.cache = cache, .is_scheduled = chance(2)}, {"reconcile"});
}

void History::hold() { start({.act = Act::kHold}, {"hold", "--reason", "audit"}); }

void History::resume() {
  if (oracle_.may_be_held_by_hand()) start({.act = Act::kResume}, {"resume"});
}

void History::take_over() {
  if (oracle_.may_be_anothers_pause()) start({.act = Act::kTakeOver}, {"resume", "--take-over"});
}

/// A person takes the ids from a plan, which must have a finding for each danger that the oracle knows.
void History::accept() {
  const Harms dangers = oracle_.dangers(app_, world_.listed(Cache::kFresh));
  if (dangers.empty()) return;
  const Harm& danger = *std::next(dangers.begin(), static_cast<int>(dice_.below(dangers.size())));
  Strings ids;
  stage_.advance(stage_.launch({.act = Act::kLook, .only = app_}, {"--plan"}, [&](const cli::Options& options) {
    plan::Session session(options.scope, Deadline(options.scope.timeout));
    const Plan plan = session.pipeline_for(session.releases().front()).run().plan;
    for (const Finding& finding : plan.findings) {
      const bool is_other_version =
          danger.rule == "version-withdrawn" && !finding.summary.starts_with("1." + std::to_string(danger.about) + ".");
      if (finding.rule.name == danger.rule && !is_other_version) ids.push_back(finding.id);
    }
    return true;
  }));
  oracle_.require(!ids.empty(), "the plan of " + app().name + " has no finding " + danger.rule);
  if (ids.empty()) return;
  Call call{.act = Act::kAccept, .only = app_, .accepted = danger};
  Strings words = {"accept", kSomeId, "--reason", "known"};
  if (chance(3)) {
    call.accepted_for = std::chrono::minutes(15);
    append(words, {"--for", "15m"});
  }
  start(call, words, ids);
}

}  // namespace driftgate::histories
