#include "cronjob/cronjob.hpp"
#include "cronjob/resolver.hpp"
#include "helm/values_arguments.hpp"

namespace driftgate::cronjob {

std::vector<source::Task> resolve_tasks(kube::ApiClient& api, const source::Request& request, const Json& cron_job) {
  redact::Redactor redactor;
  Script script;
  std::optional<Error> unreadable;
  try {
    script = read_script(api, cron_job, redactor);
  } catch (const Error& error) {
    unreadable = error;
  }
  std::vector<source::Task> all;
  for (const UpgradedRelease& release : releases_of(script, cron_job, request.release)) {
    const source::Request own = release.is_asked ? request : request.for_other_releases();
    source::Task& task = all.emplace_back(
        source::Task{.subject = {.upgrade = {.helm_program = own.helm}}, .is_asked = release.is_asked});
    try {
      TaskResolver resolver(own, cron_job, script, release, task, redactor);
      resolver.resolve_release();
      if (unreadable) throw Error(*unreadable);
      resolver.resolve_rest();
      if (!own.intended_values.empty()) {
        task.secrets.intended_values = helm::read_values_file(read_file(own.intended_values), own.intended_values);
      }
    } catch (const Error& error) {
      task.problem = error;
    }
  }
  // The releases share a container, and so its secrets.
  for (source::Task& task : all) {
    task.secrets.redactor = redactor;
    for (const char* name : {"repo", "chart"}) {
      if (task.subject.settings.contains(name))
        task.subject.settings[name].value = redactor.scrub(task.subject.settings[name].value);
    }
  }
  return all;
}

std::string helm_version_of_image(const std::string& image) {
  const std::string tagged = image.substr(0, image.find('@'));
  const Strings parts = split(tagged.substr(tagged.rfind('/') + 1), ':');
  // The tags of other images, such as helm-upgrader:3.1.0, count versions of their own.
  if (!is_one_of(parts[0], {"helm", "helm3", "helm4", "helm-kubectl", "k8s-helm"})) return "";
  if (parts.size() == 1 || parts[1] == "latest") return tagged == image ? "latest" : "";
  const std::string tag = parts[1].substr(parts[1].starts_with('v') ? 1 : 0);
  const std::string number = tag.substr(0, tag.find('-'));
  return helm::helm_span(number) ? number : "";
}

}  // namespace driftgate::cronjob
