#pragma once

#include "source/source.hpp"

// A CronJob that runs `helm upgrade`. No other folder knows how one does that, or how it is paused.
namespace driftgate::cronjob {

/// Those that the request means. For a --release that no CronJob upgrades, the request's own flags stand in for one.
/// Throws where it means nothing.
source::FoundSources find_cron_jobs(kube::ApiClient& api, const source::Request& request);

/// Each setting comes from a flag, else from a driftgate/* annotation, else from the CronJob's script. `cron_job` is
/// null where only the request tells. The tasks are not yet complete.
std::vector<source::Task> resolve_tasks(kube::ApiClient& api, const source::Request& request, const Json& cron_job);

std::shared_ptr<const source::Switch> cron_job_switch(Json cron_job);

/// What a CronJob's pod, and the scripts among the release's `objects`, show of how it signs in.
source::Runner runner_of(const Json& cron_job, const std::vector<ReleaseObject>& objects);

/// The Helm version that an image's tag names, or "latest"; else empty.
std::string helm_version_of_image(const std::string& image);

}  // namespace driftgate::cronjob
