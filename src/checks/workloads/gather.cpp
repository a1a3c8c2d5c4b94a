#include "checks/workloads/faults.hpp"
#include "predict/agenda.hpp"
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

/// Of a Secret, which keys it has and whether they are empty.
Json without_secret_values(Json object) {
  if (!reference_to(object).is("", "Secret")) return object;
  erase_at(object, {"metadata", "annotations"});
  erase_at(object, {"metadata", "labels"});
  for (Json& value : object["data"]) value = is_blank(value) ? "" : redact::kRedacted;
  return object;
}

/// Reads what the checks ask about outside the release, and notes the rights that it lacks.
class OutsideReader {
 public:
  OutsideReader(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks)
      : scenario_(scenario), lookups_(lookups), cluster_(lookups.cluster), remarks_(remarks) {}

  Outside read() && {
    read_webhooks();
    read_earlier_hooks();
    // One answer can raise another question: a ConfigMap sets a proxy, so the ServiceAccount's token matters.
    while (read_what_is_asked()) {
    }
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
    Inventory inventory(scenario_, facts_);
    if (std::ranges::count(find_scope_changes(inventory), ScopeChange::Kind::kNewSelectors, &ScopeChange::kind) == 0)
      return;
    const auto namespaces = try_list({kube::api_path("v1", "namespaces", ""), "namespaces"}, true);
    for (const Json& item : namespaces.value_or(std::vector<Json>())) {
      facts_.neighbours.push_back(reference_to(item));
      facts_.objects[facts_.neighbours.back().identity()] = item;
    }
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

  /// False where there was nothing new to read.
  bool read_what_is_asked() {
    Inventory inventory(scenario_, facts_);
    find_dangling(inventory);
    find_api_routes(inventory);
    find_scope_changes(inventory);
    std::vector<ObjectRef> refs;
    std::vector<kube::ApiRequest> requests;
    for (const auto& [identity, ref] : inventory.unread()) {
      if (!tried_.insert(identity).second || !cluster_.serves(ref)) continue;
      refs.push_back(ref);
      requests.push_back({.path = cluster_.path_of(ref)});
    }
    std::vector<kube::ApiResponse> responses = cluster_.api().send_all(requests);
    for (size_t i = 0; i < refs.size(); ++i) take_outside_object(refs[i], std::move(responses[i]));
    return !refs.empty();
  }

  void take_outside_object(const ObjectRef& ref, kube::ApiResponse response) {
    const bool is_api_service = ref.identity() == api_service().identity();
    if (response.ok()) {
      lookups_.redactor.learn_object(response.body);
      facts_.objects[ref.identity()] = without_secret_values(std::move(response.body));
    } else if (const Error error = response.error("read " + scenario_.name_of(ref)); error.is_fault()) {
      remarks_.errors.push_back(error);
    } else if (response.not_found() && !is_api_service) {
      facts_.objects[ref.identity()] = nullptr;
    } else if (!is_api_service) {
      facts_.unreadable[ref.identity()] = predict::access_to(cluster_, ref, "get");
    } else if (const Json own = api_service_of_own_pod(); !own.is_null()) {
      facts_.objects[ref.identity()] = own;
    }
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
    Inventory inventory(scenario_, facts_);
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
  rules::Lookups& lookups_;
  kube::Cluster& cluster_;
  Remarks& remarks_;
  Outside facts_;
  std::set<std::string> tried_;
  std::set<std::string> listed_;
};

}  // namespace

Outside gather_outside(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  return OutsideReader(scenario, lookups, remarks).read();
}

}  // namespace driftgate::checks::workloads
