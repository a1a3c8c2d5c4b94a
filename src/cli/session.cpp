#include "cli/session.hpp"

#include "base/files.hpp"
#include "judge/judge.hpp"
#include "observe/observe.hpp"

namespace driftgate {

Session::Session(const Options& options, const Deadline& deadline)
    : api_(sign_in(options.sign_in, deadline), deadline), cluster_(api_), request_(options.request) {
  if (!options.all_namespaces && request_.namespace_name.empty()) {
    request_.namespace_name = api_.connection().default_namespace;
  }
  upgraders_ = find_upgraders(api_, request_);
}

const std::vector<Settings>& Session::releases() {
  while (releases_.size() < upgraders_.size())
    releases_.push_back(settings_of(api_, request_, upgraders_[releases_.size()]));
  return releases_;
}

const Settings& Session::only_release() {
  if (releases().size() > 1) {
    Strings names;
    for (const Settings& settings : releases_) names.push_back(settings.namespace_name + "/" + settings.release);
    throw Error("there are several upgraders: " + join_some(names, 10),
                "Choose one with -n and --release or --cronjob.");
  }
  if (releases_.front().release.empty()) throw Error(*releases_.front().problem);
  return releases_.front();
}

Plan Session::plan(const Settings& settings, const Policy& policy) {
  const Snapshot snapshot = observe(cluster_, request_, settings, policy);
  return judge(snapshot, snapshot.policy);
}

Policy load_policy(const Options& options) {
  return options.policy_file.empty() ? default_policy()
                                     : parse_policy(read_file(options.policy_file), options.policy_file);
}

int exit_code(Verdict verdict) {
  if (verdict == Verdict::kPermit) return kExitOk;
  return verdict == Verdict::kHold ? kExitHold : kExitError;
}

}  // namespace driftgate
