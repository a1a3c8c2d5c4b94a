#include "checks/workloads/faults.hpp"
#include "rules/lookups.hpp"

namespace driftgate::checks::workloads {
namespace {

struct SecretMakerKind {
  const char* api_version;
  const char* plural;
};

constexpr auto kSecretMakerKinds = std::to_array<SecretMakerKind>({{"cert-manager.io/v1", "certificates"},
                                                                   {"external-secrets.io/v1", "externalsecrets"},
                                                                   {"external-secrets.io/v1beta1", "externalsecrets"},
                                                                   {"bitnami.com/v1alpha1", "sealedsecrets"}});

/// Reads what the checks ask about outside the release, and notes the rights that it lacks.
class OutsideReader {
 public:
  OutsideReader(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks)
      : scenario_(scenario),
        worlds_(lookups.worlds(scenario)),
        lookups_(lookups),
        cluster_(lookups.cluster),
        remarks_(remarks) {}

  Outside read() && {
    read_webhooks();
    read_earlier_hooks();
    read_references();
    facts_.own_api_service = api_service_of_own_pod();
    read_around_what_is_missed();
    return std::move(facts_);
  }

 private:
  /// Nothing where it cannot be read. A fault is an error if a hold could be `missed`.
  std::optional<std::vector<Json>> try_list(const kube::ListRequest& request, bool missed) {
    try {
      return cluster_.api().list(request);
    } catch (const Error& error) {
      if (missed && error.is_fault()) remarks_.errors.push_back(error);
      return std::nullopt;
    }
  }

  void read_names(const ObjectRef& like) {
    const std::string path = cluster_.collection_of(like);
    if (!listed_.insert(path).second) return;
    for (const Json& item : try_list({path, "names", true}, false).value_or(std::vector<Json>())) {
      facts_.neighbours.push_back({like.api_version, like.kind, like.namespace_name, reference_to(item).name});
    }
  }

  void read_webhooks() {
    if (labels_bear_on_webhooks(scenario_)) {
      const std::string group = "admissionregistration.k8s.io";
      for (const std::string plural : {"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}) {
        const auto items = try_list({kube::api_path(group + "/v1", plural, ""), plural}, true);
        if (!items) facts_.unlisted_webhooks.push_back({"list", group, plural});
        append(facts_.webhook_configurations, items.value_or(std::vector<Json>()));
      }
    }
    Inventory inventory(worlds_, facts_);
    if (std::ranges::count(find_scope_changes(inventory), ScopeChange::Kind::kNewSelectors, &ScopeChange::kind) == 0)
      return;
    for (const Json* name_space : worlds_.now.beside({{"v1", "Namespace"}}, ""))
      facts_.neighbours.push_back(reference_to(*name_space));
  }

  /// A hook that has the revision or the version in its name is new in every upgrade, and its faults are not.
  void read_earlier_hooks() {
    const auto is_new = [](const ReleaseObject& object) {
      return object.hook && object.shipped.is_null() && will_run_pods(object);
    };
    if (std::ranges::none_of(scenario_.objects, is_new)) return;

    for (const helm::Hook& hook : lookups_.inputs.release.deployed.manifest.hooks) {
      if (hook.runs_on_upgrade() && !pod_template(hook.object).is_null())
        facts_.earlier_hooks.push_back(cluster_.placed(hook.object, scenario_.subject.namespace_name));
    }
  }

  /// Side by side, before anything asks for one of them.
  void read_references() {
    std::vector<ObjectRef> refs;
    for (const ReleaseObject& user : scenario_.objects) {
      if (!will_run_pods(user) && !user.ref.is("", "ServiceAccount")) continue;
      for (const kube::Reference& reference : kube::required_references(user.expected())) {
        if (scenario_.find(reference.to) == nullptr) refs.push_back(reference.to);
      }
    }
    worlds_.neighbours.read(refs);
  }

  /// In a pod of this cluster, driftgate has been given the same address as every other pod.
  Json api_service_of_own_pod() const {
    const std::string host = environment("KUBERNETES_SERVICE_HOST");
    if (!parse_ip(host) || !contains(cluster_.api().connection().server, host)) return nullptr;
    Json service;
    service["spec"]["clusterIP"] = host;
    service["spec"]["ports"][0]["port"] = environment("KUBERNETES_SERVICE_PORT");
    return service;
  }

  /// No reason to hold is missed without these, so a fault is passed over.
  void read_around_what_is_missed() {
    Inventory inventory(worlds_, facts_);
    std::set<std::string> missing_secrets_in;
    for (const Dangling& dangling : find_dangling(inventory)) {
      const ObjectRef& missed = dangling.reference.to;
      if (dangling.near.empty() && dangling.reference.key.empty()) read_names(missed);
      if (missed.kind == "Secret") missing_secrets_in.insert(missed.namespace_name);
    }
    for (const std::string& place : missing_secrets_in) read_makers(place);
  }

  void read_makers(const std::string& place) {
    std::set<std::string> api_versions;
    for (const SecretMakerKind& kind : kSecretMakerKinds) api_versions.insert(kind.api_version);
    cluster_.discover(api_versions);
    std::vector<kube::ApiRequest> requests;
    for (const SecretMakerKind& kind : kSecretMakerKinds) {
      if (!cluster_.is_known_to_lack(kind.api_version))
        requests.push_back({.path = kube::api_path(kind.api_version, kind.plural, place)});
    }
    for (const kube::ApiResponse& response : cluster_.api().send_all(requests)) {
      for (const Json& item : list_at(response.body, {"items"})) {
        if (scenario_.find(reference_to(item)) == nullptr) facts_.makers.push_back(item);
      }
    }
  }

  const Scenario& scenario_;
  const world::Worlds& worlds_;
  rules::Lookups& lookups_;
  kube::Cluster& cluster_;
  Remarks& remarks_;
  Outside facts_;
  std::set<std::string> listed_;
};

}  // namespace

Outside gather_outside(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  return OutsideReader(scenario, lookups, remarks).read();
}

}  // namespace driftgate::checks::workloads
