#include "cronjob/listing.hpp"

#include "base/lists.hpp"
#include "cronjob/cronjob.hpp"
#include "kube/cluster.hpp"

namespace driftgate::cronjob {

std::vector<source::Task> ListedCronJob::tasks(kube::ApiClient& api, const source::Request& request) const {
  const auto cron_job = std::make_shared<const Json>(object());
  const std::shared_ptr<const source::Switch> upgrader = find_switch();
  std::vector<source::Task> all = resolve_tasks(api, request, *cron_job);
  for (source::Task& task : all) {
    const source::Request own = task.is_asked ? request : request.for_other_releases();
    Subject& subject = task.subject;
    if (upgrader) {
      task.upgrader = upgrader;
      task.find_runner = [cron_job](const auto& objects) { return runner_of(*cron_job, objects); };
      subject.upgrader = upgrader->state();
      subject.upgrader->opt_in = opt_in;
    }
    Strings selectors = {"-n", upgrader ? ref_.namespace_name : subject.namespace_name};
    if (!own.cron_job.empty() || !opt_in.empty()) append(selectors, {"--cronjob", ref_.name});
    if (!subject.name.empty() && (!own.release.empty() || has_neighbours || all.size() > 1))
      append(selectors, {"--release", subject.name});
    source::complete_task(task, own, selectors, api.connection());
  }
  return all;
}

std::string ListedCronJob::user() const {
  if (text_.empty()) return "";
  const std::string account = text_at(pod_template(object()), {"spec", "serviceAccountName"});
  return user_of_account({.namespace_name = ref_.namespace_name, .name = account.empty() ? "default" : account});
}

std::shared_ptr<const source::Switch> ListedCronJob::find_switch() const {
  return text_.empty() ? nullptr : cron_job_switch(object());
}

std::shared_ptr<const source::Source> ListedCronJob::read_again(kube::ApiClient& api) const {
  if (text_.empty()) return nullptr;
  const kube::ApiResponse response =
      api.send({.path = kube::api_path(ref_.api_version, "cronjobs", ref_.namespace_name, ref_.name)});
  auto now = std::make_shared<ListedCronJob>(*this);
  if (response.ok()) now->text_ = to_text(response.body);
  if (response.not_found()) now->obstacle_ = "it is gone";
  if (response.denied_verb == "impersonate")
    now->obstacle_ = "no right to act as " + api.connection().impersonated_user;
  return now;
}

}  // namespace driftgate::cronjob
