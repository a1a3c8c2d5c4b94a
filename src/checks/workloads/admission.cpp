#include "checks/workloads/admission.hpp"

#include "checks/workloads/check.hpp"
#include "checks/workloads/dead_webhooks.hpp"
#include "checks/workloads/faults.hpp"
#include "predict/refusal.hpp"

namespace driftgate::checks::workloads {
namespace {

const Json& spec_of(const Json& workload) { return at(pod_template(workload), {"spec"}); }

bool is_limit(const ObjectRef& ref) { return ref.is("", "LimitRange") || ref.is("", "ResourceQuota"); }

/// A namespace's LimitRanges and ResourceQuotas.
struct Limits {
  std::vector<Json> now;
  std::vector<Json> after;
  std::vector<RbacAccess> missing;
};

/// Asks the server about one pod of each workload. Where that cannot be done, it goes by the namespace's limits and
/// the warnings on the workload's own dry-run.
class AdmissionReader {
 public:
  AdmissionReader(Inventory& inventory, rules::Lookups& lookups, Remarks& remarks)
      : inventory_(inventory), scenario_(inventory.scenario()), lookups_(lookups), remarks_(remarks) {}

  Admission read() && {
    std::vector<const ReleaseObject*> to_try;
    for (const ReleaseObject& object : scenario_.objects) {
      // The dry-run of a bare pod has met admission already, and an operator adds to the template in a custom resource.
      const bool makes_pods = will_run_pods(object) && is_one_of(object.ref.group(), {"apps", "batch"}) &&
                              object.upgrade && !object.upgrade->refusal;
      if (!makes_pods || pod_template(running_version(object)) == pod_template(object.expected())) continue;
      if (scenario_.subject.is_local || lacks_account(object)) {
        judge_without_pod(object, nullptr);
      } else {
        to_try.push_back(&object);
      }
    }
    const auto answers = api().send_all(mapped(
        to_try, [&](const ReleaseObject* object) { return pod_dry_run(inventory_, *object, object->expected()); }));
    for (size_t i = 0; i < to_try.size(); ++i) remarks_.attempt([&] { take_answer(*to_try[i], answers[i]); });
    return std::move(found_);
  }

 private:
  kube::ApiClient& api() { return lookups_.cluster.api(); }

  static bool refuses(const kube::ApiResponse& answer) {
    return answer.kind == kube::ApiResponse::Kind::kRefused && !is_quota_in_use(answer.servers_words()) &&
           !contains(answer.servers_words(), "status unknown for quota");
  }

  /// Admission waits seconds for a default account that is not there, as in a namespace that is still to come.
  bool lacks_account(const ReleaseObject& object) {
    const std::string& home = object.ref.namespace_name;
    const Json pod = pod_dry_run(inventory_, object, object.expected()).body;
    if (!is_one_of(text_at(pod, {"spec", "serviceAccountName"}), {"", "default"})) return false;
    if (!lacks_account_.contains(home))
      lacks_account_[home] = api().send({.path = kube::api_path("v1", "serviceaccounts", home, "default")}).not_found();
    return lacks_account_[home];
  }

  static bool starts_pods(const ReleaseObject& object) { return !is_idle(object) && object.ref.kind != "CronJob"; }

  void add_dead_webhook(const ReleaseObject& object, const Text& why, const std::string& servers_answer) {
    remarks_.blind_spots.push_back({.rule = std::string(kPodsRefused.name),
                                    .object = object.ref,
                                    .change = "starts new pods of " + scenario_.named(object.ref),
                                    .question = "whether they can be made: " + why,
                                    .obstacle = servers_answer});
  }

  /// Only a sign that one is down counts. Else no image could be changed without the right to look.
  void look_for_dead_webhook(const ReleaseObject& object) {
    for (const Json& webhook : webhooks_.candidates()) {
      if (!plainly_takes_pods(webhook, object, namespace_of(object))) continue;
      if (const Text why = webhooks_.why_dead(webhook); !why.empty()) return add_dead_webhook(object, why, "");
    }
  }

  void take_answer(const ReleaseObject& object, const kube::ApiResponse& answer) {
    const std::string name = scenario_.name_of(object.ref);
    if (answer.kind == kube::ApiResponse::Kind::kFault) throw answer.error("dry-run a pod of " + name);
    if (answer.kind == kube::ApiResponse::Kind::kWebhookDown && starts_pods(object))
      return add_dead_webhook(object, "a webhook does not answer", answer.message);
    if (answer.lacks_right() || answer.kind == kube::ApiResponse::Kind::kUnjudged)
      return judge_without_pod(object, &answer);
    const bool is_admitted = answer.ok() || is_quota_in_use(answer.servers_words());
    if (!is_admitted && (!refuses(answer) || is_lifted(object, answer))) return judge_without_pod(object, nullptr);
    found_.tried.insert(&object);
    if (is_admitted) {
      if (changes_limits(object.ref.namespace_name)) judge_by_limits(object);
      return;
    }
    const Json& today = running_version(object);
    const bool is_old = !today.is_null() && refuses(api().ask_all({pod_dry_run(inventory_, object, today)}).front());
    const std::string reason = predict::read_refusal(answer, lookups_.redactor).reason;
    const size_t start = reason.find("is forbidden: ");
    found_.refused.push_back({&object, start == std::string::npos ? reason : reason.substr(start + 14), is_old, true});
  }

  bool changes_limits(const std::string& place) const {
    return std::ranges::any_of(scenario_.objects, [&](const ReleaseObject& object) {
      return is_limit(object.ref) && object.ref.namespace_name == place &&
             at(object.live, {"spec"}) != at(object.expected(), {"spec"});
    });
  }

  /// Whether the pod met a limit that the upgrade itself changes first.
  bool is_lifted(const ReleaseObject& object, const kube::ApiResponse& answer) {
    const std::string& home = object.ref.namespace_name;
    if (contains(answer.servers_words(), "violates PodSecurity")) {
      const ReleaseObject* own = scenario_.find({"v1", "Namespace", "", home});
      return own != nullptr && enforced_level(own->expected()) < enforced_level(own->live);
    }
    return !answer.is_from_policy && changes_limits(home) &&
           !refusal_by_limits(spec_of(object.expected()), limits_in(home).now).empty();
  }

  const Limits& limits_in(const std::string& place) {
    if (limits_.contains(place)) return limits_.at(place);
    Limits limits;
    const Strings plurals = {"limitranges", "resourcequotas"};
    const auto lists = api().list_if_allowed(mapped(plurals, [&](const std::string& plural) {
      return kube::ListRequest{kube::api_path("v1", plural, place), plural};
    }));
    for (size_t i = 0; i < plurals.size(); ++i) {
      if (!lists[i]) limits.missing.push_back({"list", "", plurals[i], place});
      append(limits.now, lists[i].value_or(std::vector<Json>()));
    }
    std::erase_if(limits.now, [&](const Json& limit) { return scenario_.find(reference_to(limit)) != nullptr; });
    limits.after = limits.now;
    for (const ReleaseObject& object : scenario_.objects) {
      if (!is_limit(object.ref) || object.ref.namespace_name != place) continue;
      limits.now.push_back(object.live);
      limits.after.push_back(object.expected());
    }
    // A quota judges a pod with the defaults of every LimitRange.
    const auto is_unsure = [&](const Json& limit) { return !lists[0] && text_at(limit, {"kind"}) == "ResourceQuota"; };
    for (std::vector<Json>* version : {&limits.now, &limits.after}) std::erase_if(*version, is_unsure);
    return limits_[place] = std::move(limits);
  }

  /// As the upgrade leaves it. No pointer where it may not be read.
  const Json* namespace_of(const ReleaseObject& object) {
    const std::string& name = object.ref.namespace_name;
    if (const ReleaseObject* own = scenario_.find({"v1", "Namespace", "", name})) return &own->expected();
    if (!namespaces_.contains(name))
      namespaces_[name] = api().ask_all({{.path = kube::api_path("v1", "namespaces", "", name)}}).front();
    const kube::ApiResponse& answer = namespaces_[name];
    return answer.ok() || answer.not_found() ? &answer.body : nullptr;
  }

  /// Whether the new pods differ in that part from today's. Those of a new workload are compared with all others.
  bool changes(const ReleaseObject& object, Json (*part_of)(const Json&)) const {
    const Json part = part_of(spec_of(object.expected()));
    const auto has_it = [&](const Json& other) { return !spec_of(other).is_null() && part_of(spec_of(other)) == part; };
    if (!running_version(object).is_null()) return !has_it(running_version(object));
    return std::ranges::none_of(inventory_.outside().earlier_hooks, has_it) &&
           std::ranges::none_of(scenario_.objects, [&](const ReleaseObject& other) {
             return other.ref.namespace_name == object.ref.namespace_name && has_it(running_version(other));
           });
  }

  /// Returns whether they refuse the pods.
  bool judge_by_limits(const ReleaseObject& object) {
    const Limits& limits = limits_in(object.ref.namespace_name);
    const std::string reason = refusal_by_limits(spec_of(object.expected()), limits.after);
    if (reason.empty()) return false;
    const Json& today = spec_of(running_version(object));
    found_.refused.push_back({&object, reason, !today.is_null() && !refusal_by_limits(today, limits.now).empty()});
    return true;
  }

  /// Returns false where the warnings do not tell.
  bool judge_by_pod_security(const ReleaseObject& object) {
    const Prediction& prediction = *object.upgrade;
    const bool is_new = changes(object, security_of);
    if (!is_new && prediction.warnings.empty()) return true;
    const Json* home = namespace_of(object);
    if (prediction.is_local) return home != nullptr && enforced_level(*home) <= 0;
    const auto reason = refusal_by_pod_security(spec_of(object.expected()), prediction.warnings, home);
    if (!reason || reason->empty()) return reason || !is_new;
    bool is_old = !is_new;
    if (!object.hook && !object.live.is_null()) {
      // A patch that changes nothing gets the warnings for today's template.
      const kube::ApiRequest nothing{"PATCH", lookups_.cluster.path_of(object.ref) + "?dryRun=All", Json::object(),
                                     kube::kMergePatch};
      const Strings warnings = api().ask_all({nothing}).front().warnings;
      is_old = !refusal_by_pod_security(spec_of(object.live), warnings, home).value_or("").empty();
    }
    found_.refused.push_back({&object, lookups_.redactor.scrub_error(*reason), is_old});
    return true;
  }

  /// With the `answer` that kept a pod from being tried, what stays open is a blind spot.
  void judge_without_pod(const ReleaseObject& object, const kube::ApiResponse* answer) {
    const std::string& home = object.ref.namespace_name;
    if (judge_by_limits(object) && !found_.refused.back().is_old) return;
    const bool knows_security = judge_by_pod_security(object);
    if (answer == nullptr || is_idle(object)) return;
    if (starts_pods(object)) look_for_dead_webhook(object);
    const bool has_resources = !resources_of(spec_of(object.expected())).empty();
    const bool changes_resources =
        changes(object, resources_of) && (has_resources || !running_version(object).is_null());
    BlindSpot spot{.rule = std::string(kPodsRefused.name),
                   .object = object.ref,
                   .question = "whether admission takes its new pods",
                   .obstacle = answer->message};
    Strings parts;
    if (changes_resources && !limits_in(home).missing.empty()) {
      parts.emplace_back("resources");
      spot.missing = limits_in(home).missing;
    }
    if (!knows_security) {
      parts.emplace_back("security settings");
      if (namespace_of(object) == nullptr) {
        spot.missing.push_back({"get", "", "namespaces", home});
      } else if (answer->lacks_right()) {
        spot.missing.push_back({"create", "", "pods", home});
      }
    }
    spot.change = "sets new " + as_own(join(parts, " and ")) + " for " + scenario_.named(object.ref);
    if (!parts.empty()) remarks_.blind_spots.push_back(std::move(spot));
  }

  Inventory& inventory_;
  const Scenario& scenario_;
  rules::Lookups& lookups_;
  Remarks& remarks_;
  DeadWebhooks webhooks_{api()};
  Admission found_;
  std::map<std::string, bool> lacks_account_;
  std::map<std::string, Limits> limits_;
  std::map<std::string, kube::ApiResponse> namespaces_;
};

}  // namespace

Admission gather_admission(Inventory& inventory, rules::Lookups& lookups, Remarks& remarks) {
  return AdmissionReader(inventory, lookups, remarks).read();
}

}  // namespace driftgate::checks::workloads
