#include "plan/release.hpp"

#include "base/log.hpp"
#include "plan/changes.hpp"
#include "plan/judge.hpp"
#include "plan/not_predicted.hpp"
#include "plan/stored.hpp"
#include "predict/predictor.hpp"

namespace driftgate {
namespace {

/// Predicts and judges each proposal once.
class Alternatives {
 public:
  Alternatives(Predictor& predictor, Sources& sources) : predictor_(predictor), sources_(sources) {}

  const Future* foresee(const UpgradeFlags& flags, Remarks& remarks) {
    auto known = std::ranges::find(tried_, flags, &Tried::flags);
    if (known == tried_.end())
      work_out(*(known = tried_.insert(tried_.end(), {flags})), [&] { return predictor_.next(flags); });
    remarks.add(known->remarks);
    return known->future.scenario.is_predicted ? &known->future : nullptr;
  }

  const Future& judge(const Target& target) {
    Tried& tried = experiments_.emplace_back();
    work_out(tried, [&] { return target; });
    return tried.future;
  }

 private:
  struct Tried {
    UpgradeFlags flags;
    Future future;
    Remarks remarks;
  };

  void work_out(Tried& tried, const std::function<Target()>& target) {
    Future& future = tried.future;
    Remarks met;
    met.attempt([&] {
      future.scenario = predictor_.predict(target());
      met = future.scenario.remarks;
      if (!future.scenario.is_predicted) return;
      Outcome outcome = run_rules({future.scenario, sources_.policy, sources_.state, sources_.redactor},
                                  gather(future.scenario, sources_));
      future.findings = std::move(outcome.findings);
      future.networks = sources_.networks(future.scenario, met);
      append(met.errors, outcome.remarks.errors);
    });
    future.errors = met.errors;
    const std::string check = "an upgrade that a remedy suggests";
    for (const Error& error : met.errors) {
      tried.remarks.cannot_check(check, error, sources_.redactor.error_line(error.cause()));
    }
  }

  Predictor& predictor_;
  Sources& sources_;
  std::list<Tried> tried_;
  std::list<Tried> experiments_;
};

/// Returns whether it takes the stored policy.
bool read_stored(ApiClient& api, const Subject& subject, const GivenPolicy& given, Planned& planned) {
  planned.state = state_of(subject, read_state_config_map(api, subject), api.now());
  const auto stored = given.gives_way_to(planned.state, api.now());
  if (stored) planned.policy = *stored;
  return stored.has_value();
}

}  // namespace

std::optional<Policy> GivenPolicy::gives_way_to(const State& state, Time now) const {
  return policy.file.is_null() && !mistake ? pods_policy(state, now) : std::nullopt;
}

GivenPolicy load_policy(const std::string& file) {
  try {
    return file.empty() ? GivenPolicy{} : GivenPolicy{parse_policy(read_file(file), file, all_rules())};
  } catch (const Error& error) {
    return {.mistake = error};
  }
}

Planned plan_release(Cluster& cluster, Downloads& downloads, const Settings& settings, const GivenPolicy& given,
                     const Experiment& experiment) {
  Planned planned{.policy = given.policy, .redactor = settings.redactor};
  const Subject& subject = settings.subject;
  Remarks remarks;
  if (settings.problem) remarks.errors.push_back(*settings.problem);
  bool by_stored_policy = false;
  if (!subject.name.empty()) {
    log_progress("checking " + subject.namespace_name + "/" + subject.name);
    remarks.attempt([&] { by_stored_policy = read_stored(cluster.api(), subject, given, planned); });
  }

  Predictor predictor(cluster, downloads, settings, planned.state.ledger, remarks, planned.redactor);
  planned.scenario = predictor.predict(predictor.next(subject.upgrade.flags));
  planned.state.enter_installation(planned.scenario.subject.installation);
  for (const std::string& id : settings.accepted) {
    planned.state.acceptances.push_back(
        {id, {"--accept", planned.scenario.taken_at, "for this run only"}, planned.scenario.subject.revision});
  }
  if (given.mistake) {
    planned.scenario = {.subject = planned.scenario.subject,
                        .taken_at = planned.scenario.taken_at,
                        .remarks = {.errors = {*given.mistake}}};
  }
  Evidence evidence;
  std::optional<Sources> sources;
  std::optional<Alternatives> alternatives;
  if (predictor.inputs() != nullptr && !given.mistake) {
    sources.emplace(Sources{cluster, *predictor.inputs(), predictor.accounts(), planned.policy, planned.state,
                            planned.redactor, std::bind_front(&Predictor::render, &predictor)});
    alternatives.emplace(predictor, *sources);
    evidence = gather(planned.scenario, *sources);
  }
  evidence.remarks.attempt([&] { cluster.api().deadline().check("checking the release"); });

  const auto judge_now = [&] {
    return judge({planned.scenario, planned.policy, planned.state, planned.redactor}, evidence,
                 [&](const UpgradeFlags& flags, Remarks& met) {
                   return alternatives ? alternatives->foresee(flags, met) : nullptr;
                 });
  };
  Judgement judgement = judge_now();
  // In a pod this may be a person, or a CronJob that has lost its --policy; so neither policy may object.
  if (by_stored_policy && judgement.plan.verdict != Verdict::kHold && cluster.api().connection().is_pods_own) {
    planned.policy = given.policy;
    judgement = judge_now();
  } else if (by_stored_policy) {
    judgement.plan.subject.upgrade.settings["policy"] = {"the CronJob's",
                                                         "ConfigMap " + state_config_map_name(subject.name)};
  }
  planned.plan = std::move(judgement.plan);
  for (const std::string& id : settings.accepted) {
    if (std::ranges::count(planned.plan.findings, id, &Finding::id) == 0)
      planned.plan.notes.push_back("--accept " + id + " names no finding of this plan.");
  }
  planned.plan.changes = changes_of(planned.scenario, planned.redactor, settings.wants_diff);
  planned.plan.not_predicted = not_predicted(planned.plan, planned.scenario, predictor.inputs());
  planned.is_whole = planned.plan.errors.empty();
  planned.edits = std::move(judgement.edits);
  if (experiment && planned.is_whole) {
    // A wrong guess may put any text into a Secret, which does not make it one.
    const Redactor so_far = planned.redactor;
    Workbench bench{{planned.scenario, planned.policy, planned.state, so_far},
                    predictor,
                    cluster.api().deadline(),
                    std::bind_front(&Alternatives::judge, &*alternatives)};
    experiment(bench);
  }
  return planned;
}

}  // namespace driftgate
