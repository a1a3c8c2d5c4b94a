#include "observe/preflight.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/ip.hpp"
#include "helm/release.hpp"
#include "model/api_route.hpp"
#include "model/dangling.hpp"
#include "model/webhook_scope.hpp"
#include "observe/rights.hpp"

namespace driftgate {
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
  for (Json& value : object["data"]) value = is_blank(value) ? "" : kRedacted;
  return object;
}

/// Reads what the checks ask about outside the release, and lists what they cannot show.
class PreflightReader {
 public:
  PreflightReader(Cluster& cluster, Snapshot& snapshot)
      : cluster_(cluster), snapshot_(snapshot), facts_(snapshot.preflight) {}

  void run() {
    read_webhooks();
    read_earlier_hooks();
    // One answer can raise another question: a ConfigMap sets a proxy, so the ServiceAccount's token matters.
    while (read_what_is_asked()) {
    }
    cluster_.api().ignoring_faults([&] { read_around_what_is_missed(); });
    note_doubts();
  }

 private:
  std::string name_of(const ObjectRef& ref) const { return ref.describe(snapshot_.subject.namespace_name); }

  std::optional<std::vector<Json>> try_list(const std::string& path, const std::string& what, bool metadata_only,
                                            const std::string& check) {
    try {
      return cluster_.api().list({path, what, metadata_only});
    } catch (const Error& error) {
      if (!check.empty()) snapshot_.skipped.push_back({check, error.cause()});
      return std::nullopt;
    }
  }

  void read_names(const ObjectRef& like) {
    const std::string path = cluster_.collection_of(like);
    if (!listed_.insert(path).second) return;
    for (const Json& item : try_list(path, "names", true, "").value_or(std::vector<Json>())) {
      facts_.neighbours.push_back({like.api_version, like.kind, like.namespace_name, reference_to(item).name});
    }
  }

  void read_webhooks() {
    if (labels_bear_on_webhooks(snapshot_)) {
      for (const std::string kind : {"mutating", "validating"}) {
        const auto items = try_list(api_path("admissionregistration.k8s.io/v1", kind + "webhookconfigurations", ""),
                                    "them", false, "the scope of " + kind + " webhooks outside the release");
        if (items)
          facts_.webhook_configurations.insert(facts_.webhook_configurations.end(), items->begin(), items->end());
      }
    }
    Inventory inventory(snapshot_);
    if (std::ranges::count(find_scope_changes(inventory), ScopeChange::Kind::kNewSelectors, &ScopeChange::kind) == 0)
      return;
    const auto namespaces = try_list(api_path("v1", "namespaces", ""), "namespaces", false,
                                     "which other namespaces a webhook's new selectors match");
    for (const Json& item : namespaces.value_or(std::vector<Json>())) {
      facts_.neighbours.push_back(reference_to(item));
      facts_.outside[facts_.neighbours.back().identity()] = item;
    }
  }

  /// A hook that has the revision or the version in its name is new in every upgrade, and its faults are not.
  void read_earlier_hooks() {
    const auto is_new = [](const ReleaseObject& object) {
      return object.hook && object.shipped.is_null() && will_run_pods(object);
    };
    if (std::ranges::none_of(snapshot_.objects, is_new)) return;
    const Subject& subject = snapshot_.subject;
    const Release release = read_release(cluster_.api(), subject.namespace_name, subject.name, subject.upgrade.driver);
    for (const Hook& hook : release.deployed.manifest.hooks) {
      if (hook.runs_on_upgrade() && !pod_template(hook.object).is_null())
        facts_.earlier_hooks.push_back(cluster_.placed(hook.object, subject.namespace_name));
    }
  }

  /// False where there was nothing new to read.
  bool read_what_is_asked() {
    Inventory inventory(snapshot_);
    find_dangling(inventory);
    find_api_routes(inventory);
    find_scope_changes(inventory);
    std::vector<ObjectRef> refs;
    std::vector<ApiRequest> requests;
    for (const auto& [identity, ref] : inventory.unread()) {
      if (!tried_.insert(identity).second || !cluster_.serves(ref)) continue;
      refs.push_back(ref);
      requests.push_back({.path = cluster_.path_of(ref)});
    }
    std::vector<ApiResponse> responses = cluster_.api().send_all(requests);
    for (size_t i = 0; i < refs.size(); ++i) take_outside_object(refs[i], std::move(responses[i]));
    return !refs.empty();
  }

  void take_outside_object(const ObjectRef& ref, ApiResponse response) {
    const bool is_api_service = ref.identity() == api_service().identity();
    if (response.ok()) {
      snapshot_.redactor.learn_object(response.body);
      facts_.outside[ref.identity()] = without_secret_values(std::move(response.body));
    } else if (response.not_found() && !is_api_service) {
      facts_.outside[ref.identity()] = nullptr;
    } else if (!is_api_service) {
      unreadable_[response.lacks_right() ? "no right to read them" : response.message].push_back(name_of(ref));
    } else if (const Json own = api_service_of_own_pod(); !own.is_null()) {
      facts_.outside[ref.identity()] = own;
    } else {
      snapshot_.skipped.push_back({"whether a proxy captures calls to the API server",
                                   "cannot read its address from " + name_of(ref) + ": " + response.message});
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

  void read_around_what_is_missed() {
    Inventory inventory(snapshot_);
    std::set<std::string> missing_secrets_in;
    for (const Dangling& dangling : find_dangling(inventory)) {
      const ObjectRef& missed = dangling.reference.to;
      if (dangling.near.empty() && dangling.reference.key.empty()) read_names(missed);
      if (missed.kind == "Secret") missing_secrets_in.insert(missed.namespace_name);
    }
    for (const std::string& place : missing_secrets_in) read_makers(place);
  }

  void read_makers(const std::string& place) {
    std::vector<ApiRequest> requests;
    requests.reserve(std::size(kSecretMakerKinds));
    for (const SecretMakerKind& kind : kSecretMakerKinds) {
      requests.push_back({.path = api_path(kind.api_version, kind.plural, place)});
    }
    for (const ApiResponse& response : cluster_.api().send_all(requests)) {
      for (const Json& item : list_at(response.body, {"items"})) {
        const std::string identity = reference_to(item).identity();
        const auto is_it = [&](const ReleaseObject& object) { return object.ref.identity() == identity; };
        if (std::ranges::none_of(snapshot_.objects, is_it)) facts_.makers.push_back(item);
      }
    }
  }

  void note_doubts() {
    for (const auto& [cause, names] : unreadable_) {
      snapshot_.skipped.push_back({"pre-flight checks that depend on " + join_some(names, 8), cause});
    }
    Inventory inventory(snapshot_);
    for (const Dangling& dangling : find_dangling(inventory)) {
      if (!dangling.possible_maker) continue;
      const std::string key = dangling.reference.key.empty() ? "" : "key " + dangling.reference.key + " of ";
      snapshot_.skipped.push_back(
          {"the reference of " + name_of(dangling.user->ref) + " to " + key + name_of(dangling.reference.to),
           "the upgrade does not bring it, but " + name_of(*dangling.possible_maker) + " may make it"});
    }
    for (const ApiRoute& route : find_api_routes(inventory)) {
      if (route.kind != ApiRoute::Kind::kUnknown) continue;
      snapshot_.skipped.push_back(
          {"the proxy settings of container " + route.container.name + " in " + name_of(route.workload->ref),
           route.remark});
    }
  }

  Cluster& cluster_;
  Snapshot& snapshot_;
  PreflightFacts& facts_;
  std::set<std::string> tried_;
  std::set<std::string> listed_;
  std::map<std::string, Strings> unreadable_;
};

}  // namespace

void observe_preflight(Cluster& cluster, const Settings& settings, Snapshot& snapshot) {
  // First, since an object that the upgrader may not delete is still there afterwards.
  observe_rights(cluster, settings.cron_job, snapshot);
  PreflightReader(cluster, snapshot).run();
  if (std::string note = note_on_hooks(snapshot); !note.empty()) snapshot.notes.push_back(std::move(note));
}

}  // namespace driftgate
