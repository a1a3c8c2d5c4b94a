#pragma once

#include "cronjob/cronjob.hpp"
#include "cronjob/listing.hpp"
#include "support/server.hpp"
#include "support/values.hpp"

namespace driftgate::cronjob {

/// The CronJob lab/nightly, which runs `script`. The annotations' keys lack their "driftgate/".
inline Json nightly(const std::string& script, const std::map<std::string, std::string>& annotations = {},
                    const std::map<std::string, std::string>& variables = {}) {
  Json container = {{"name", "run"}, {"image", "alpine/helm:3.16.4"}, {"command", {"sh", "-c", script}}};
  for (const auto& [name, value] : variables) container["env"].push_back({{"name", name}, {"value", value}});
  Json cron_job = yaml("{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly, namespace: lab}}");
  for (const auto& [key, value] : annotations) cron_job["metadata"]["annotations"]["driftgate/" + key] = value;
  cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"].push_back(container);
  return cron_job;
}

inline std::vector<source::Task> tasks_in(const Json& cron_job,
                                          const source::Request& request = {.namespace_name = "lab"}) {
  kube::ApiClient api({}, Deadline(std::chrono::minutes(1)), std::make_shared<FakeServer>());
  return ListedCronJob(reference_to(cron_job), to_text(cron_job)).tasks(api, request);
}

}  // namespace driftgate::cronjob
