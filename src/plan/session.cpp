#include "plan/session.hpp"

#include "cronjob/cronjob.hpp"
#include "line/own_line.hpp"
#include "plan/pipeline.hpp"

namespace driftgate::plan {

namespace {

/// A new kind of source takes one more line here.
source::FoundSources find_sources(kube::ApiClient& api, const source::Request& request) {
  if (request.line) return line::find_own_line();
  return cronjob::find_cron_jobs(api, request);
}

}  // namespace

Session::Session(const Scope& scope, const Deadline& deadline)
    : api_(kube::sign_in(scope.sign_in, deadline), deadline),
      cluster_(api_),
      request_(scope.request),
      policy_file_(scope.policy_file),
      planning_(scope.planning) {
  if (!scope.all_namespaces && request_.namespace_name.empty()) {
    request_.namespace_name = api_.connection().default_namespace;
  }
  sources_ = find_sources(api_, request_);
}

std::vector<source::Task> Session::releases() {
  std::vector<source::Task> all;
  for (const auto& source : sources_.meant) {
    for (source::Task& task : source->tasks(api_, request_)) {
      if (task.is_asked) all.push_back(std::move(task));
    }
  }
  return all;
}

std::vector<source::Task> Session::releases_of_only_upgrader() {
  std::vector<source::Task> all = releases();
  if (sources_.meant.size() > 1) {
    const Strings names =
        mapped(all, [&](const source::Task& task) { return task.subject.namespace_name + "/" + task.subject.name; });
    throw Error("there are several upgraders: " + join_some(names, 10),
                "Choose one with -n and --release or --cronjob.");
  }
  const auto is_nameless = [](const source::Task& task) { return task.subject.name.empty(); };
  if (std::ranges::all_of(all, is_nameless)) throw Error(*all.front().problem);
  std::erase_if(all, is_nameless);
  return all;
}

Pipeline Session::pipeline_for(const source::Task& task) {
  const GivenPolicy given = load_policy(policy_file_);
  if (given.mistake) throw Error(*given.mistake);
  return {cluster_, downloads_, task, given, planning_};
}

}  // namespace driftgate::plan
