#include "upgrader/listing.hpp"

#include "helm/values_arguments.hpp"

namespace driftgate {
namespace {

bool is_marked_as_upgrader(const Json& cron_job) {
  return text_at(cron_job, {"metadata", "labels", "app.kubernetes.io/component"}) == "auto-upgrade" ||
         !text_at(cron_job, {"metadata", "annotations", "driftgate/release"}).empty();
}

std::string place_of(const Request& request) {
  return request.namespace_name.empty() ? "any namespace" : "namespace " + request.namespace_name;
}

std::vector<Listing> upgraders_of_release(ApiClient& api, const Request& request,
                                          const std::vector<Listing>& candidates) {
  Request unnamed = request;
  unnamed.release.clear();
  std::vector<Listing> matching;
  std::vector<Listing> unclear;
  for (const Listing& candidate : candidates) {
    const std::string release = candidate.open()->settings(api, unnamed).release;
    if (release == request.release) matching.push_back(candidate);
    if (release.empty()) unclear.push_back(candidate);
  }
  if (matching.empty() && unclear.size() > 1) {
    throw Error("cannot tell which CronJob upgrades " + request.release, "Pass --cronjob NAME.");
  }
  return matching.empty() ? unclear : matching;
}

std::vector<Listing> requested_upgraders(ApiClient& api, const Request& request) {
  if (!request.cron_job.empty()) {
    const Json named = api.get(api_path("batch/v1", "cronjobs", request.namespace_name, request.cron_job),
                               "CronJob " + request.cron_job);
    if (named.is_null()) {
      throw Error("there is no CronJob " + request.cron_job + " in " + place_of(request), "Check --cronjob and -n.");
    }
    return {{reference_to(named), to_text(named)}};
  }
  std::vector<Listing> found;
  const auto keep_as_text = [&](Json& cron_job) {
    const bool is_upgrader =
        is_marked_as_upgrader(cron_job) || is_listed(Listing{reference_to(cron_job)}.name(), request.expected);
    if (is_upgrader)
      cron_job = {
          {"metadata",
           {{"name", at(cron_job, {"metadata", "name"})}, {"namespace", at(cron_job, {"metadata", "namespace"})}}},
          {"text", to_text(cron_job)}};
    return is_upgrader;
  };
  for (const Json& kept : api.list({.path = api_path("batch/v1", "cronjobs", request.namespace_name),
                                    .what = "the CronJobs in " + place_of(request),
                                    .filter = keep_as_text})) {
    found.push_back(
        {{"batch/v1", "CronJob", reference_to(kept).namespace_name, reference_to(kept).name}, text_at(kept, {"text"})});
  }
  for (const std::string& name : request.expected) {
    if (std::ranges::count(found, name, &Listing::name) > 0) continue;
    found.push_back({{"batch/v1", "CronJob", split(name, '/').front(), split(name, '/').back()}});
  }
  return request.release.empty() ? found : upgraders_of_release(api, request, found);
}

Subject subject_of(const Request& request, const Settings& settings, bool has_neighbours) {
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
                  .sign_in_flags = request.sign_in_flags,
                  .helm_flags = request.helm_flags};
  subject.upgrade.discards_overrides =
      !settings.problem && discards_overrides(settings.flags.values_mode, values_of(settings.flags.values));
  subject.upgrade.flags.values.clear();  // They may hold passwords.
  subject.upgrader = settings.upgrader->find_switch();

  Strings flags = {"-n", subject.upgrader ? subject.upgrader->ref.namespace_name : subject.namespace_name};
  if (!request.cron_job.empty()) flags = flags + Strings{"--cronjob", request.cron_job};
  if (!request.release.empty() || has_neighbours) flags = flags + Strings{"--release", subject.name};
  subject.release_flags = flags + request.sign_in_flags;
  return subject;
}

}  // namespace

std::shared_ptr<const Upgrader> Listing::open() const {
  return listed.empty() ? manual_upgrader() : cron_job_upgrader(parse_json_or_null(listed));
}

std::string Listing::user() const {
  const std::string account = text_at(pod_template(parse_json_or_null(listed)), {"spec", "serviceAccountName"});
  return user_of_account({.namespace_name = ref.namespace_name, .name = account.empty() ? "default" : account});
}

std::string Listing::read_again(ApiClient& api) {
  const ApiResponse response = api.send({.path = api_path(ref.api_version, "cronjobs", ref.namespace_name, ref.name)});
  if (response.denied_verb == "impersonate") return "no right to act as " + api.connection().impersonated_user;
  if (response.ok()) listed = to_text(response.body);
  return response.not_found() ? "it is gone" : "";
}

std::vector<Listing> find_upgraders(ApiClient& api, const Request& request) {
  std::vector<Listing> all = requested_upgraders(api, request);
  if (all.empty() && (request.release.empty() || request.namespace_name.empty())) {
    throw Error("found no upgrader in " + place_of(request) +
                    ": no CronJob has the label app.kubernetes.io/component=auto-upgrade or the annotation "
                    "driftgate/release",
                "Check -n, or pass --cronjob NAME; to plan without an upgrader, pass --release NAME.");
  }
  if (all.empty()) all.emplace_back();

  std::map<std::string, int> by_namespace;
  for (const Listing& upgrader : all) ++by_namespace[upgrader.ref.namespace_name];
  for (Listing& upgrader : all) upgrader.has_neighbours = by_namespace[upgrader.ref.namespace_name] > 1;
  return all;
}

Settings settings_of(ApiClient& api, const Request& request, const Listing& upgrader) {
  const std::shared_ptr<const Upgrader> opened = upgrader.open();
  Settings settings = opened->settings(api, request);
  settings.upgrader = opened;
  settings.subject = subject_of(request, settings, upgrader.has_neighbours);
  settings.subject.context = api.connection().context;
  settings.wants_diff = request.wants_diff;
  return settings;
}

}  // namespace driftgate
