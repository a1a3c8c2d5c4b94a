#include "observe/upgraders.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace driftgate {
namespace {

constexpr std::chrono::hours kLongestUpgrade{1};

bool is_marked_as_upgrader(const Json& cron_job) {
  return text_at(cron_job, {"metadata", "labels", "app.kubernetes.io/component"}) == "auto-upgrade" ||
         !text_at(cron_job, {"metadata", "annotations", "driftgate/release"}).empty();
}

std::string place_of(const Request& request) {
  return request.namespace_name.empty() ? "any namespace" : "namespace " + request.namespace_name;
}

FoundUpgrader found_upgrader(const Json& cron_job) { return {reference_to(cron_job), to_text(cron_job)}; }

std::vector<FoundUpgrader> upgraders_of_release(ApiClient& api, const Request& request,
                                                const std::vector<FoundUpgrader>& candidates) {
  Request unnamed = request;
  unnamed.release.clear();
  std::vector<FoundUpgrader> matching;
  std::vector<FoundUpgrader> unclear;
  for (const FoundUpgrader& candidate : candidates) {
    const std::string release = settings_of(api, unnamed, candidate).release;
    if (release == request.release) matching.push_back(candidate);
    if (release.empty()) unclear.push_back(candidate);
  }
  if (matching.empty() && unclear.size() > 1) {
    throw Error("cannot tell which CronJob upgrades " + request.release, "Pass --cronjob NAME.");
  }
  return matching.empty() ? unclear : matching;
}

std::vector<FoundUpgrader> requested_upgraders(ApiClient& api, const Request& request) {
  if (!request.cron_job.empty()) {
    const Json named = api.get(api_path("batch/v1", "cronjobs", request.namespace_name, request.cron_job),
                               "CronJob " + request.cron_job);
    if (named.is_null()) {
      throw Error("there is no CronJob " + request.cron_job + " in " + place_of(request), "Check --cronjob and -n.");
    }
    return {found_upgrader(named)};
  }
  const auto keep_as_text = [&](Json& cron_job) {
    const bool is_upgrader =
        is_marked_as_upgrader(cron_job) || is_listed(FoundUpgrader{reference_to(cron_job)}.name(), request.expected);
    if (is_upgrader) cron_job = to_text(cron_job);
    return is_upgrader;
  };
  std::vector<FoundUpgrader> found;
  for (const Json& text : api.list({.path = api_path("batch/v1", "cronjobs", request.namespace_name),
                                    .what = "the CronJobs in " + place_of(request),
                                    .filter = keep_as_text})) {
    found.push_back(found_upgrader(parse_json_or_null(plain_text(text))));
  }
  for (const std::string& name : request.expected) {
    if (std::ranges::count(found, name, &FoundUpgrader::name) > 0) continue;
    found.push_back({{"batch/v1", "CronJob", split(name, '/').front(), split(name, '/').back()}});
  }
  return request.release.empty() ? found : upgraders_of_release(api, request, found);
}

bool is_running_job_of(const Json& job, const Json& cron_job) {
  const bool owned = std::ranges::any_of(list_at(job, {"metadata", "ownerReferences"}), [&](const Json& owner) {
    return at(owner, {"uid"}) == at(cron_job, {"metadata", "uid"});
  });
  const bool finished = std::ranges::any_of(list_at(job, {"status", "conditions"}), [](const Json& condition) {
    return is_one_of(text_at(condition, {"type"}), {"Complete", "Failed"}) && text_at(condition, {"status"}) == "True";
  });
  auto started = parse_time(text_at(job, {"status", "startTime"}));
  if (!started) started = parse_time(text_at(job, {"metadata", "creationTimestamp"}));
  return owned && !finished && at(job, {"status", "completionTime"}).is_null() &&
         started > current_time() - kLongestUpgrade;
}

}  // namespace

std::vector<FoundUpgrader> find_upgraders(ApiClient& api, const Request& request) {
  std::vector<FoundUpgrader> all = requested_upgraders(api, request);
  if (all.empty() && (request.release.empty() || request.namespace_name.empty())) {
    throw Error("found no upgrader in " + place_of(request) +
                    ": no CronJob has the label app.kubernetes.io/component=auto-upgrade or the annotation "
                    "driftgate/release",
                "Check -n, or pass --cronjob NAME; to plan without an upgrader, pass --release NAME.");
  }
  if (all.empty()) all.emplace_back();

  std::map<std::string, int> by_namespace;
  for (const FoundUpgrader& upgrader : all) ++by_namespace[upgrader.ref.namespace_name];
  for (FoundUpgrader& upgrader : all) upgrader.has_neighbours = by_namespace[upgrader.ref.namespace_name] > 1;
  return all;
}

Settings settings_of(ApiClient& api, const Request& request, const FoundUpgrader& upgrader) {
  Settings settings = resolve_settings(api, request, upgrader.cron_job());
  settings.has_neighbours = upgrader.has_neighbours;
  return settings;
}

std::string find_running_job(ApiClient& api, const Json& cron_job) {
  const std::string own_job = environment("DRIFTGATE_OWN_JOB");
  try {
    const std::vector<Json> running =
        api.list({.path = api_path("batch/v1", "jobs", text_at(cron_job, {"metadata", "namespace"})),
                  .what = "Jobs",
                  .filter = [&](const Json& job) {
                    return text_at(job, {"metadata", "name"}) != own_job && is_running_job_of(job, cron_job);
                  }});
    return running.empty() ? "" : text_at(running.front(), {"metadata", "name"});
  } catch (const Error&) {
    // Without the list, the CronJob's own status is the next best: it lacks only Jobs started by hand.
    Json::array_t active = list_at(cron_job, {"status", "active"});
    std::erase_if(active, [&](const Json& job) { return text_at(job, {"name"}) == own_job; });
    const auto scheduled = parse_time(text_at(cron_job, {"status", "lastScheduleTime"}));
    return active.empty() || scheduled < current_time() - kLongestUpgrade ? "" : text_at(active.front(), {"name"});
  }
}

}  // namespace driftgate
