#include "plan/session.hpp"

#include "plan/release.hpp"

namespace driftgate {

Session::Session(const Scope& scope, const Deadline& deadline)
    : api_(sign_in(scope.sign_in, deadline), deadline),
      cluster_(api_),
      request_(scope.request),
      policy_file_(scope.policy_file) {
  if (!scope.all_namespaces && request_.namespace_name.empty()) {
    request_.namespace_name = api_.connection().default_namespace;
  }
  upgraders_ = find_upgraders(api_, request_);
}

std::vector<Settings> Session::releases() {
  std::vector<Settings> all;
  for (const Listing& upgrader : upgraders()) {
    for (Settings& settings : settings_of(api_, request_, upgrader)) {
      if (settings.is_asked) all.push_back(std::move(settings));
    }
  }
  return all;
}

std::vector<Settings> Session::releases_of_only_upgrader() {
  std::vector<Settings> all = releases();
  if (upgraders().size() > 1) {
    const Strings names =
        mapped(all, [&](const Settings& settings) { return settings.namespace_name + "/" + settings.release; });
    throw Error("there are several upgraders: " + join_some(names, 10),
                "Choose one with -n and --release or --cronjob.");
  }
  const auto is_nameless = [](const Settings& settings) { return settings.release.empty(); };
  if (std::ranges::all_of(all, is_nameless)) throw Error(*all.front().problem);
  std::erase_if(all, is_nameless);
  return all;
}

Plan Session::plan(const Settings& release, const Experiment& experiment) {
  const GivenPolicy given = load_policy(policy_file_);
  if (given.mistake) throw Error(*given.mistake);
  return plan_release(cluster_, downloads_, release, given, experiment).plan;
}

}  // namespace driftgate
