#include "reconcile/oracle.hpp"

namespace driftgate::histories {
namespace {

std::string rules_of(const Harms& harms) {
  Strings rules;
  for (const Harm& harm : harms) rules.push_back(harm.rule);
  return join(rules, ", ");
}

}  // namespace

void Oracle::require(bool is_true, const std::string& otherwise) {
  if (!is_true) violations.push_back(otherwise);
}

bool Oracle::is_overtaken(const Call& call, size_t app) const {
  return call.planning != 0 && call.covers(app) && apps_[app].newest_report > call.planning;
}

void Oracle::launched(Call& call) {
  call.launched = ++clock_;
  call.launched_at = world_.now;
  if (!call.accepted) return;
  const Time until = call.accepted_for ? world_.now + *call.accepted_for : Time::max();
  apps_[call.accepted->app].consents.push_back({*call.accepted, until});
}

void Oracle::begins_planning(Call& call) {
  call.planning = ++clock_;
  call.index = world_.listed(call.cache);
  for (size_t app = 0; app < apps_.size(); ++app) {
    call.sights[app] = {must_hold(app, *call.index), world_.apps[app].installed_at, world_.apps[app].deployed()};
    if (!apps_[app].has_killed_run || !call.is_scheduled || !call.covers(app) || call.is_disturbed) continue;
    ++seen["a run follows a killed one"];
    require(world_.is_paused() || world_.job_runs, "the last run was killed, and this one tries again with no pause");
  }
}

void Oracle::asks(Call& call, const Loopback::Request& request) {
  if (call.planning == 0 && contains(request.query, "owner%3Dhelm")) begins_planning(call);
  for (size_t app = 0; app < apps_.size(); ++app) {
    Notes& notes = apps_[app];
    if (call.act == Act::kHold && call.covers(app)) notes.may_be_held = notes.was_ever_held = true;
    if (call.act == Act::kResume && call.covers(app)) {
      notes.hold_in_state = notes.hold_on_cron_job = false;
      notes.last_resume = ++clock_;
    }
    for (Consent& consent : notes.consents) {
      if (call.accepted == consent.harm) consent.sure_for.reset();  // It may be replaced with a shorter one.
    }
    call.has_rival |= call.covers(app) && notes.reported_at > call.launched && !call.has_stored(app);
    if (call.planning == 0) continue;
    Call::EditView& sight = call.sights[app];
    const Harms now = must_hold(app, *call.index);
    std::erase_if(sight.lasting, [&](const Harm& harm) { return !now.contains(harm); });
    if (request.method == "GET" && request.path == world_.apps[app].object_path()) {
      ++sight.reads;
      sight.was_clear = false;
      sight.is_overtaken = is_overtaken(call, app);
    }
    sight.was_clear |= sight.reads > 1 && now.empty();
  }
}

/// No write can depend on what is true of another object, so a harm that comes after the last look is not its fault.
void Oracle::check_resume(const Call& call) {
  ++seen[call.is_disturbed ? "a run resumes after an overlap" : "a run resumes"];
  require(persons_pause_ == 0, "it lifted a person's pause");
  require(call.act == Act::kReconcile && call.planning != 0, "it lifted the pause with no plan");
  for (const auto& [app, sight] : call.sights) {
    require(sight.was_clear, "it lifted the pause with no current permit: " + rules_of(must_hold(app, *call.index)));
    require(!apps_[app].hold_on_cron_job, "it lifted the pause under a hold by hand");
  }
  switch_was_set(false);
}

void Oracle::wrote_cron_job(const Call& call, const Json& before) {
  const bool was_paused = flag_at(before, {"spec", "suspend"});
  if (was_paused && !world_.is_paused()) check_resume(call);
  if (call.act == Act::kTakeOver && persons_pause_ < call.launched) persons_pause_ = 0;
  require(call.act != Act::kTakeOver || was_paused == world_.is_paused(), "a take-over moved the switch");

  const auto reason_on = [](const Json& cron_job) {
    return text_at(cron_job, {"metadata", "annotations", "driftgate/paused-reason"});
  };
  const std::string reason = reason_on(world_.store.get(kCronJobPath));
  if (was_paused == world_.is_paused() && is_one_of(reason, {"", reason_on(before)})) return;
  for (const auto& [app, sight] : call.sights)
    require(call.act != Act::kReconcile || !sight.is_overtaken, "an older run wrote the switch after a newer one");
}

void Oracle::wrote_report(Call& call, size_t app) {
  if (call.planning == 0) return;
  Notes& notes = apps_[app];
  require(!is_overtaken(call, app), "an older run overwrote the report of a newer one");
  notes.newest_report = call.launched;
  notes.reported_at = ++clock_;
  notes.has_killed_run = false;
  Call::EditView& sight = call.sights[app];
  sight.has_stored = true;
  if (sight.lasting.empty()) return notes.withheld.clear();
  if (call.index->empty()) return;
  const App& release = world_.apps[app];
  const size_t target = (*call.index)[app].back();
  for (auto& [version, missing_since] : notes.withheld) {
    if (version > target && !missing_since) missing_since = call.launched_at;
  }
  const bool is_same_release = sight.installed_at == release.installed_at && sight.revision == release.deployed();
  if (is_same_release && target > release.installed()) notes.withheld[target].reset();
}

void Oracle::check_end_of_run(const Call& call) {
  Harms lasting;
  for (const auto& [app, sight] : call.sights) {
    lasting.insert(sight.lasting.begin(), sight.lasting.end());
    Notes& notes = apps_[app];
    if (!call.is_disturbed && call.covers(app))
      notes.hold_in_state = notes.hold_on_cron_job = notes.hold_in_state || notes.hold_on_cron_job;
  }
  if (!call.has_stored(call.only.value_or(0))) ++seen["a run is overtaken"];
  // A pause for what is not known waits for the Job.
  if (world_.job_runs || call.is_disturbed) lasting.erase({.rule = "unknown"});
  // Of two runs that overlap, the one that began later counts, even if it planned first.
  if (!call.has_rival && last_lifted_ < call.launched) {
    for (const Harm& harm : lasting) ++seen["a run holds for " + harm.rule];
    require(lasting.empty() || world_.is_paused(), "the run ended with no pause, despite " + rules_of(lasting));
  }
  if (call.is_disturbed || world_.job_runs || !is_surely_clear(*call.index)) return;
  if (persons_pause_ != 0) ++seen["a run leaves a person's pause"];
  require(may_be_anothers_ || !world_.is_paused(), "nothing holds, but the run left the upgrader paused");
}

void Oracle::ended(const Call& call, bool has_succeeded) {
  const bool is_plain = has_succeeded && !call.is_disturbed && !call.is_killed;
  if (call.act == Act::kReconcile && !call.is_killed) {
    require(call.planning != 0, "the run made no plan");
    if (call.planning != 0) check_end_of_run(call);
  }
  if (call.act == Act::kTakeOver && is_plain) may_be_anothers_ = false;
  if (call.act == Act::kHold && has_succeeded && !call.is_killed && last_lifted_ < call.launched)
    require(world_.is_paused(), "a hold by hand left the upgrader running");
  if (call.act == Act::kGuard) {
    ++seen[has_succeeded ? "the guard permits" : "the guard refuses"];
    require(has_succeeded || !is_surely_clear(*call.index), "the guard refused, though nothing holds");
  }
  for (size_t app = 0; app < apps_.size(); ++app) {
    Notes& notes = apps_[app];
    if (call.act == Act::kGuard && has_succeeded) {
      const Harms harms = must_hold(app, *call.index);
      require(harms.empty(), "the guard let an upgrade through, despite " + rules_of(harms));
    }
    if (!call.covers(app)) continue;
    if (call.is_killed && call.is_scheduled && !call.is_disturbed && call.planning != 0)
      notes.has_killed_run = !call.has_stored(app);
    if (call.act == Act::kResume && is_plain) notes.may_be_held = false;
    if (call.act == Act::kHold && has_succeeded && !call.is_killed && notes.last_resume < call.launched &&
        last_restore_ < call.launched) {
      notes.hold_in_state = !call.is_disturbed;
      notes.hold_on_cron_job = true;
    }
    if (call.act == Act::kAccept && is_plain) notes.consents.back().sure_for = (*call.index)[app].back();
  }
}

}  // namespace driftgate::histories
