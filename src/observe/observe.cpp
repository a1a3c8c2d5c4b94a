#include "observe/observe.hpp"

#include <algorithm>
#include <future>
#include <iterator>

#include "base/log.hpp"
#include "chart/defaults.hpp"
#include "helm/values_arguments.hpp"
#include "merge/difference.hpp"
#include "model/pods_policy.hpp"
#include "observe/chart.hpp"
#include "observe/network.hpp"
#include "observe/objects.hpp"
#include "observe/predict.hpp"
#include "observe/preflight.hpp"
#include "observe/unpatched.hpp"
#include "observe/upgraders.hpp"

namespace driftgate {
namespace {

constexpr size_t kLongestCause = 700;

std::string scrubbed_line(const Redactor& redactor, const std::string& text) {
  return shorten(join(split_words(redactor.scrub_error(text)), " "), kLongestCause);
}

/// Runs one step. If it fails, the steps that do not need it can still find a reason to hold.
template <typename Step>
bool attempt(Snapshot& snapshot, const Step& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    snapshot.errors.push_back(error);
  } catch (const std::exception& error) {
    snapshot.errors.emplace_back(std::string("unexpected fault: ") + error.what(), "Please report it as a bug.");
  }
  return false;
}

/// A run by hand must not lift a pause that the CronJob's policy has set.
void adopt_pods_policy(Snapshot& snapshot) {
  auto stored = pods_policy(snapshot.state, snapshot.taken_at);
  if (!stored) return;
  snapshot.policy = std::move(*stored);
  snapshot.subject.upgrade.settings["policy"] = {"the CronJob's",
                                                 "ConfigMap " + state_config_map_name(snapshot.subject.name)};
}

void note_release(const Release& release, Snapshot& snapshot) {
  Subject& subject = snapshot.subject;
  subject.revision = release.deployed.revision;
  subject.chart = release.deployed.chart_name();
  subject.installed = subject.target = release.deployed.chart_version();
  if (subject.upgrade.chart.empty()) subject.upgrade.chart = subject.chart;
  subject.upgrade.driver = release.driver;
  snapshot.last_revision = release.last().revision;
  if (release.later) snapshot.status = release.later->is_pending() ? ReleaseStatus::kStuck : ReleaseStatus::kFailed;
  for (const Record* record : {&release.deployed, &release.last()}) {
    snapshot.redactor.learn_overrides(record->overrides);
    snapshot.redactor.learn_defaults(at(record->chart, {"values"}));
  }
  if (!subject.upgrader) return;

  // A revision that failed may have set the field all the same.
  for (const Record* record : {&release.deployed, &release.last()}) {
    for (const Json& object : record->manifest.objects) {
      ObjectRef ref = reference_to(object);
      if (ref.namespace_name.empty()) ref.namespace_name = release.namespace_name;
      if (ref.identity() == subject.upgrader->ref.identity())
        subject.upgrader->chart_suspends |= flag_at(object, {"spec", "suspend"});
    }
  }
  if (release.last().is_pending() && !subject.upgrader->running_job.empty()) {
    throw Error("an upgrade is in progress: revision " + std::to_string(snapshot.last_revision) + " is " +
                    release.last().status + " and Job " + subject.upgrader->running_job + " is running",
                "Wait for it to end, and run driftgate again.");
  }
}

void take_target(const Target& target, Snapshot& snapshot) {
  const TargetChart& chart = *target.charts.target;
  snapshot.subject.target = chart.version;
  snapshot.target_fingerprint = chart.content.fingerprint();
  snapshot.redactor.learn_defaults(defaults_of(chart.files).all);
  std::ranges::copy(target.skipped, std::back_inserter(snapshot.skipped));
  snapshot.render_refusal = target.rendering.refusal;
  snapshot.rendered = !snapshot.render_refusal;
  snapshot.renders_with_new_defaults = !snapshot.rendered && target.fresh && !target.fresh->refusal;
}

void predict_target(Cluster& cluster, const Settings& settings, const Release& release, const Manifest& manifest,
                    Snapshot& snapshot) {
  ObjectGatherer(cluster, release, snapshot).add_target(manifest);
  find_unpatched(cluster, snapshot);
  predict_upgrade(cluster, snapshot);
  if (snapshot.status == ReleaseStatus::kStuck) {
    predict_rollback(cluster, snapshot,
                     snapshot.subject.upgrade.helm_major >= 4 ? release.deployed.apply : ApplyMethod::kClientSide);
  }
  observe_preflight(cluster, settings, snapshot);
}

/// The Snapshot so far, to be continued with the new defaults; null where they change no object.
std::shared_ptr<Snapshot> branch_for_new_defaults(const Target& target, const Snapshot& snapshot) {
  if (!target.fresh || target.fresh->refusal || (target.effects && target.effects->empty())) return nullptr;
  auto fresh = std::make_shared<Snapshot>(snapshot);
  fresh->render_refusal.reset();
  fresh->rendered = true;
  return fresh;
}

void observe_release(Cluster& cluster, const Request& request, Settings settings, Snapshot& snapshot) {
  if (settings.release.empty()) return;
  const Release release = read_release(cluster.api(), settings.namespace_name, settings.release, settings.driver);
  note_release(release, snapshot);
  if (settings.problem) return;

  const TargetFinder finder(cluster, request, settings, release, snapshot);
  if (snapshot.subject.upgrade.helm_major == 3) {
    read_as_helm_3_does(settings.upgraders_values);
    for (const std::string& file : read_as_helm_3_does(settings.flags.values)) {
      snapshot.notes.push_back("Helm 3 ignores the values in " + file + " that come after its first YAML document.");
    }
  }
  std::future<Target> pending = std::async(std::launch::async, [&] { return finder.find(); });
  ObjectGatherer(cluster, release, snapshot).add_shipped();
  find_unpatched(cluster, snapshot);

  Target target;
  attempt(snapshot, [&] {
    target = pending.get();
    if (target.charts.target) take_target(target, snapshot);
    observe_versions(cluster.api(), settings, release, target.charts, snapshot);
    observe_values(settings, release, target, snapshot);
  });
  const std::shared_ptr<Snapshot> fresh = branch_for_new_defaults(target, snapshot);
  // The next version may appear at any moment, so with none to render a patch at risk holds already.
  predict_target(cluster, settings, release, snapshot.rendered ? target.rendering.manifest : release.deployed.manifest,
                 snapshot);
  const bool hides_policies = target.effects && std::ranges::any_of(*target.effects, [](const RenderEffect& effect) {
                                return effect.object.is("networking.k8s.io", "NetworkPolicy");
                              });
  observe_network(cluster, hides_policies, snapshot);
  if (!fresh) return;
  try {
    predict_target(cluster, settings, release, target.fresh->manifest, *fresh);
    fresh->surroundings = snapshot.surroundings;
    snapshot.chart_facts.values.with_new_defaults = fresh;
  } catch (const Error& error) {
    snapshot.skipped.push_back({"the upgrade with new defaults", scrubbed_line(fresh->redactor, error.cause())});
  }
}

/// From here on the Snapshot holds no Secret's value, and no text that repeats one.
void redact(Snapshot& snapshot) {
  for (ReleaseObject& object : snapshot.objects) seal(object);
  for (Error& error : snapshot.errors) error = Error(scrubbed_line(snapshot.redactor, error.cause()), error.cure());
  if (auto& refusal = snapshot.render_refusal) refusal->reason = scrubbed_line(snapshot.redactor, refusal->reason);
  snapshot.subject.upgrade.flags.values.clear();
  ValuesFacts& values = snapshot.chart_facts.values;
  values.fresh_refusal = scrubbed_line(snapshot.redactor, values.fresh_refusal);
  if (values.with_new_defaults) redact(*values.with_new_defaults);
}

}  // namespace

Subject subject_of(const Request& request, const Settings& settings) {
  const auto shown = [&](const std::string& name) {
    return settings.shown.contains(name) ? settings.shown.at(name).value : "";
  };
  Subject subject{.namespace_name = settings.namespace_name,
                  .name = settings.release,
                  .upgrade = {.helm_version = settings.helm_version,
                              .flags = settings.flags,
                              .chart = shown("chart"),
                              .repository = shown("repo"),
                              .plain_http = settings.access.plain_http,
                              .settings = settings.shown},
                  .plan_flags = request.plan_flags,
                  .sign_in_flags = request.sign_in_flags};
  subject.upgrade.discards_overrides =
      !settings.problem && discards_overrides(settings.flags.values_mode, values_of(settings.flags.values));
  if (!settings.cron_job.is_null()) subject.upgrader = read_upgrader(settings.cron_job);

  Strings flags = {"-n", subject.upgrader ? subject.upgrader->ref.namespace_name : subject.namespace_name};
  if (!request.cron_job.empty()) flags = flags + Strings{"--cronjob", request.cron_job};
  if (!request.release.empty() || settings.has_neighbours) flags = flags + Strings{"--release", subject.name};
  subject.release_flags = flags + request.sign_in_flags;
  return subject;
}

Json read_state_config_map(ApiClient& api, const Subject& subject) {
  const std::string name = state_config_map_name(subject.name);
  return api.get(api_path("v1", "configmaps", subject.namespace_name, name), "driftgate's state, ConfigMap " + name);
}

Snapshot observe(Cluster& cluster, const Request& request, const Settings& settings, const Policy& policy) {
  Snapshot snapshot{.subject = subject_of(request, settings),
                    .taken_at = current_time(),
                    .policy = policy,
                    .redactor = settings.redactor,
                    .skipped = settings.skipped};
  Subject& subject = snapshot.subject;
  cluster.api().take_fault();
  if (settings.problem) snapshot.errors.push_back(*settings.problem);
  if (subject.upgrader) subject.upgrader->running_job = find_running_job(cluster.api(), settings.cron_job);
  if (!subject.name.empty()) {
    log_progress("checking " + subject.namespace_name + "/" + subject.name);
    attempt(snapshot, [&] {
      snapshot.state = read_state(read_state_config_map(cluster.api(), subject));
      if (policy.file.is_null()) adopt_pods_policy(snapshot);
    });
  }
  attempt(snapshot, [&] { observe_release(cluster, request, settings, snapshot); });
  if (snapshot.errors.empty()) attempt(snapshot, [&] { cluster.api().deadline().check("checking the release"); });
  // A check that lacks a right is skipped. One that met a fault might hold on the next run, and may have on the last.
  if (auto fault = cluster.api().take_fault(); fault && snapshot.errors.empty()) snapshot.errors.push_back(*fault);
  redact(snapshot);
  return snapshot;
}

void require_unchanged(Cluster& cluster, const Settings& settings, const Snapshot& snapshot) {
  const auto changed = [](const std::string& what) {
    return Error(what + " changed while the plan was made, so the upgrader stays paused", "The next run decides anew.");
  };
  std::vector<const ReleaseObject*> objects;
  std::vector<ApiRequest> requests;
  for (const ReleaseObject& object : snapshot.objects) {
    if (object.hook || object.ref.name.empty() || !cluster.serves(object.ref)) continue;
    objects.push_back(&object);
    requests.push_back({.path = cluster.path_of(object.ref)});
  }
  const std::vector<ApiResponse> responses = cluster.api().send_all(requests);
  for (size_t i = 0; i < objects.size(); ++i) {
    const ReleaseObject& object = *objects[i];
    const std::string name = object.ref.describe(snapshot.subject.namespace_name);
    if (!responses[i].ok() && !responses[i].not_found()) throw responses[i].error("read " + name + " again");
    const Json live = sealed(responses[i].ok() ? responses[i].body : Json(), text_at(object.live, {"metadata", "uid"}));
    if (!object_differences(object.live, live, object.schema).empty()) throw changed(name);
  }
  const Release release = read_release(cluster.api(), settings.namespace_name, settings.release, settings.driver);
  if (release.last().revision != snapshot.last_revision) throw changed("the release");
  if (as_json(read_state(read_state_config_map(cluster.api(), snapshot.subject))) != as_json(snapshot.state)) {
    throw changed("driftgate's state");
  }
}

}  // namespace driftgate
