#include "plan/drift.hpp"

#include <algorithm>
#include <atomic>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "checks/patches/check.hpp"
#include "plan/assemble.hpp"
#include "plan/pipeline.hpp"
#include "plan/settling.hpp"
#include "plan/workers.hpp"
#include "predict/objects.hpp"
#include "predict/patches.hpp"
#include "predict/present.hpp"
#include "rules/commands.hpp"

namespace driftgate::plan {
namespace {

/// With fewer, asking for each object is cheaper than listing its kind.
constexpr size_t kLeastReleasesToList = 4;

std::vector<helm::History> histories_in(kube::ApiClient& api, const std::string& namespace_name,
                                        const std::string& release) {
  const std::string driver = helm::record_driver(environment("HELM_DRIVER"));
  std::vector<helm::History> all;
  for (const std::string& tried : driver.empty() ? Strings{"secret", "configmap"} : Strings{driver}) {
    try {
      append(all, helm::list_histories(api, namespace_name, tried, release));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kNoRight) throw;
      if (driver.empty() && tried == "configmap") break;
      throw Error(error.cause(),
                  "Helm keeps its records in " + tried +
                      "s, which this account must be able to list and get. The `view` role does not cover Secrets.",
                  error.kind());
    }
  }
  return all;
}

/// Flux may keep a release's records in another namespace. Only its objects tell that it is here.
std::set<std::string> releases_with_objects_in(kube::ApiClient& api, const std::string& namespace_name) {
  std::set<std::string> names;
  const auto note = [&](const Json& object) {
    const Json& marks = at(object, {"metadata", "annotations"});
    if (text_at(marks, {"meta.helm.sh/release-namespace"}) == namespace_name)
      names.insert(text_at(marks, {"meta.helm.sh/release-name"}));
    return false;
  };
  std::vector<kube::ListRequest> requests;
  for (const auto& [api_version, plurals] : {std::pair("v1", "configmaps secrets serviceaccounts services"),
                                             {"apps/v1", "daemonsets deployments statefulsets"},
                                             {"batch/v1", "cronjobs"},
                                             {"networking.k8s.io/v1", "ingresses networkpolicies"}}) {
    for (const std::string& plural : split_words(plurals)) {
      requests.push_back({kube::api_path(api_version, plural, namespace_name) +
                              "?labelSelector=" + url_encode("app.kubernetes.io/managed-by=Helm"),
                          plural, true, note});
    }
  }
  api.list_if_allowed(requests);
  return names;
}

class Survey {
 public:
  Survey(const Scope& scope, const Deadline& deadline)
      : scope_(scope),
        given_(load_policy(scope.policy_file)),
        api_(kube::sign_in(scope.sign_in, deadline), deadline),
        cluster_(api_),
        home_(scope.all_namespaces || !scope.request.namespace_name.empty() ? scope.request.namespace_name
                                                                            : api_.connection().default_namespace),
        lists_(home_) {}

  Report run() {
    if (given_.mistake) throw Error(*given_.mistake);
    histories_ = histories_in(api_, home_, scope_.request.release);
    Report report{.generated_at = api_.now(), .is_drift = true};
    if (!home_.empty()) add_records_kept_elsewhere(report);
    log_progress("reading " + count_of(histories_.size(), "release") + " in " + place());
    plans_.resize(histories_.size());
    for_each_in_parallel(api_, scope_.jobs, histories_.size(), std::bind_front(&Survey::work, this));
    for (std::optional<Plan>& plan : plans_) {
      if (plan) report.releases.push_back(std::move(*plan));
    }
    if (report.releases.empty()) require_something_meant();
    std::ranges::stable_sort(report.releases, {}, [](const Plan& plan) {
      return std::pair(plan.subject.namespace_name, plan.subject.name);
    });
    return report;
  }

 private:
  std::string place() const { return home_.empty() ? "all namespaces" : "namespace " + home_; }

  /// A mistyped name must not pass for "no patches".
  void require_something_meant() {
    if (const std::string& name = scope_.request.release; !name.empty())
      throw Error("there is no Helm release named " + name + " in " + place(), "Leave out --release to list all.");
    if (!home_.empty() && api_.send({.path = kube::api_path("v1", "namespaces", "", home_)}).not_found())
      throw Error("there is no namespace " + home_, "Check -n, or pass -A.");
  }

  void add_records_kept_elsewhere(Report& report) {
    std::set<std::string> names = releases_with_objects_in(api_, home_);
    for (const helm::History& history : histories_) names.erase(history.name);
    for (const std::string& name : names) {
      if (name.empty() || !is_one_of(scope_.request.release, {"", name})) continue;
      try {
        append(histories_, histories_in(api_, "", name));
      } catch (const Error& error) {
        report.releases.push_back(failed_plan({home_, name}, {error.within("its records are not in " + place())}));
      }
    }
  }

  void work(kube::ApiClient& api, size_t index) {
    kube::Cluster cluster(api, cluster_);
    plans_[index] = plan_for(cluster, histories_[index]);
    const size_t done = ++done_;
    if (const Time now = current_time(); last_told_.exchange(now) != now)
      log_progress("[" + std::to_string(done) + "/" + std::to_string(histories_.size()) + "] releases read");
  }

  /// Nothing for a release that only has the name of one in the namespace.
  std::optional<Plan> plan_for(kube::Cluster& cluster, const helm::History& history) {
    Scenario scenario{.subject = {.namespace_name = history.namespace_name,
                                  .name = history.name,
                                  .words = scope_.request.words,
                                  .context = api_.connection().context,
                                  .is_local = scope_.planning.predict.is_local},
                      .taken_at = cluster.api().now()};
    redact::Redactor redactor;
    rules::Outcome outcome;
    const State none;
    const rules::Context context{scenario, given_.policy, none, redactor};
    const auto is_meant = [&] {
      return is_one_of(home_, {"", history.namespace_name, scenario.subject.namespace_name});
    };
    scenario.remarks.attempt([&] {
      helm::Release release = helm::read_release(cluster.api(), history);
      if (!is_one_of(release.deployed.namespace_name, {"", history.namespace_name})) {
        scenario.subject.namespace_name = release.namespace_name = release.deployed.namespace_name;
        scenario.remarks.notes.push_back("Its records are in namespace " + history.namespace_name + ".");
      }
      if (!is_meant()) return;
      predict::place_objects(cluster, release.namespace_name, release.deployed.manifest);
      const bool lists = histories_.size() >= kLeastReleasesToList;
      predict::predict_present(
          cluster, release, lists ? lists_.take(cluster, release) : predict::LiveObjects(),
          [&](const ReleaseObject& object) { return !predict::find_patches(scenario, object).empty(); }, scenario,
          redactor);
      checks::patches::patches_check().judge(context, {}, outcome);
    });
    if (!is_meant()) return std::nullopt;

    for (Draft& finding : outcome.findings) {
      settle_action(context, finding);
      finding.remedy = {rules::way(
          "Check your upgrade",
          Commands{{Strings{"driftgate", "--plan"} + scenario.subject.words.sign_in_flags +
                    Strings{"--", "helm", "upgrade", history.name, "CHART", "-n", scenario.subject.namespace_name}}})};
    }
    return assemble_plan(scenario.subject, outcome.findings, scenario.remarks, redactor);
  }

  const Scope& scope_;
  GivenPolicy given_;
  kube::ApiClient api_;
  kube::Cluster cluster_;
  std::string home_;  ///< Empty for all namespaces.
  predict::SharedLists lists_;
  std::vector<helm::History> histories_;
  std::vector<std::optional<Plan>> plans_;
  std::atomic<size_t> done_ = 0;
  std::atomic<Time> last_told_ = current_time();
};

}  // namespace

Report survey_drift(const Scope& scope, const Deadline& deadline) {
  const Watchdog watchdog(deadline);
  return Survey(scope, deadline).run();
}

}  // namespace driftgate::plan
