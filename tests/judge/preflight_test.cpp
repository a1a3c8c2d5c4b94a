#include "judge/preflight.hpp"

#include "model/api_route.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

Json preflight_object(const std::string& api_version, const std::string& kind, const std::string& name,
                      const std::string& fields = "") {
  Json object = yaml("{" + fields + "}");
  object["apiVersion"] = api_version;
  object["kind"] = kind;
  object["metadata"]["name"] = name;
  if (kind != "Namespace" && !kind.ends_with("Configuration")) object["metadata"]["namespace"] = "lab";
  return object;
}

/// `pod` is laid over a pod with one container, to which `container` adds.
Json workload_with(const std::string& pod, const std::string& container = "", const std::string& kind = "Deployment") {
  return preflight_object(kind == "Job" ? "batch/v1" : "apps/v1", kind, lowercase(kind),
                          "spec: {template: {spec: {containers: [{name: web, " + container + "}], " + pod + "}}}");
}

/// A release that is built up object by object.
struct PreflightCase {
  Snapshot snapshot{.subject = {.namespace_name = "lab", .name = "app"}};

  PreflightCase& changes(const Json& live, const Json& after) {
    snapshot.objects.push_back({.ref = reference_to(after.is_null() ? live : after),
                                .shipped = live,
                                .live = live,
                                .target = after,
                                .upgrade = Prediction{.after = after}});
    return *this;
  }
  PreflightCase& keeps(const Json& object) { return changes(object, object); }
  PreflightCase& adds(const Json& object) { return changes(nullptr, object); }
  PreflightCase& hooks(Json object, const std::string& event, const std::string& weight = "0",
                       const std::string& policy = "") {
    object["metadata"]["annotations"] = {
        {"helm.sh/hook", event}, {"helm.sh/hook-weight", weight}, {"helm.sh/hook-delete-policy", policy}};
    adds(object).snapshot.objects.back().hook.emplace();
    return *this;
  }
  PreflightCase& beside(const Json& object) {
    snapshot.preflight.outside[reference_to(object).identity()] = object;
    return *this;
  }

  /// Whatever is asked about and was not given does not exist.
  Findings findings() {
    for (const char* kind : {"Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"}) {
      for (const char* name : {"x", "default"})
        snapshot.preflight.outside.emplace(ObjectRef{"v1", kind, "lab", name}.identity(), nullptr);
    }
    snapshot.preflight.outside.emplace("scheduling.k8s.io/PriorityClass//x", nullptr);
    snapshot.preflight.outside[api_service().identity()] = yaml("spec: {clusterIP: 10.43.0.1, ports: [{port: 443}]}");
    Findings found;
    judge_preflight(snapshot, found);
    return found;
  }
  std::string actions() {
    Strings words;
    for (const Finding& finding : findings()) words.push_back(to_string(finding.action));
    return join(words, " ");
  }
};

Json needing_secret_x(const std::string& kind = "Deployment") {
  return workload_with("", "envFrom: [{secretRef: {name: x}}]", kind);
}

}  // namespace

TEST_CASE("each way to name something missing holds when it is new, and warns when it is old") {
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"imagePullSecrets: [{name: x}]", ""},
      {"serviceAccountName: x", ""},
      {"priorityClassName: x", ""},
      {"volumes: [{name: v, secret: {secretName: x}}]", "volumeMounts: [{name: v}]"},
      {"volumes: [{name: v, configMap: {name: x, items: [{key: a}, {key: b}]}}]", "volumeMounts: [{name: v}]"},
      {"volumes: [{name: v, projected: {sources: [{secret: {name: x}}]}}]", "volumeMounts: [{name: v}]"},
      {"volumes: [{name: v, persistentVolumeClaim: {claimName: x}}]", ""},
      {"initContainers: [{name: first, envFrom: [{configMapRef: {name: x}}]}]", ""},
      {"", "env: [{name: A, valueFrom: {secretKeyRef: {name: x, key: a}}}]"},
      {"", "env: [{name: A, valueFrom: {configMapKeyRef: {name: x, key: a}}}]"}};
  for (const auto& [pod, container] : ways) {
    CAPTURE(pod, container);
    CHECK(PreflightCase().changes(workload_with(""), workload_with(pod, container)).actions() == "hold");
    CHECK(PreflightCase().keeps(workload_with(pod, container)).actions() == "warn");
    CHECK(PreflightCase().changes(workload_with(pod, container), workload_with("")).actions().empty());
  }
}

TEST_CASE("what is optional, provided by the cluster or unread does not dangle") {
  for (const char* pod :
       {"volumes: [{name: v, secret: {secretName: x, optional: true}}]", "serviceAccountName: default",
        "priorityClassName: system-node-critical", "volumes: [{name: v, configMap: {name: kube-root-ca.crt}}]",
        "imagePullSecrets: [{name: unread}]"}) {
    CAPTURE(pod);
    CHECK(PreflightCase().adds(workload_with(pod, "volumeMounts: [{name: v}]")).actions().empty());
  }
}

TEST_CASE("a Secret in a volume that no container mounts is not missed") {
  CHECK(PreflightCase().adds(workload_with("volumes: [{name: v, secret: {secretName: x}}]")).actions().empty());
}

TEST_CASE("a reference is judged by what the upgrade leaves") {
  const Json user = workload_with("", "env: [{name: A, valueFrom: {secretKeyRef: {name: x, key: a}}}]");
  const Json with_key = preflight_object("v1", "Secret", "x", "data: {a: dg==}");
  CHECK(PreflightCase().keeps(user).adds(with_key).actions().empty());
  CHECK(PreflightCase().keeps(user).changes(with_key, nullptr).actions() == "hold");
  CHECK(PreflightCase()
            .keeps(user)
            .changes(with_key, preflight_object("v1", "Secret", "x", "data: {b: dg==}"))
            .actions() == "hold");
  const Json owned = preflight_object("v1", "Secret", "x", "data: {a: dg==}, metadata: {ownerReferences: [{uid: u}]}");
  const Json owner = preflight_object("external-secrets.io/v1", "ExternalSecret", "x", "metadata: {uid: u}");
  CHECK(PreflightCase().keeps(user).beside(owned).changes(owner, nullptr).actions() == "hold");
}

TEST_CASE("what a controller or a Job may make is not held against the upgrade") {
  for (const Json& maker :
       {preflight_object("cert-manager.io/v1", "Certificate", "c", "spec: {secretName: x}"),
        preflight_object("external-secrets.io/v1", "ExternalSecret", "x"),
        preflight_object("external-secrets.io/v1", "ExternalSecret", "e", "spec: {target: {name: x}}"),
        preflight_object("bitnami.com/v1alpha1", "SealedSecret", "x"),
        preflight_object("db.example/v1", "Database", "d", "spec: {writeTo: x}"),
        workload_with("", "args: [--secret-name=x]", "Job")}) {
    CAPTURE(maker);
    CHECK(PreflightCase().adds(needing_secret_x()).adds(maker).actions().empty());
  }
  const Json for_another = preflight_object("cert-manager.io/v1", "Certificate", "x", "spec: {secretName: other}");
  CHECK(PreflightCase().adds(needing_secret_x()).adds(for_another).actions() == "hold");
}

TEST_CASE("a hook's object exists from its turn until its policy deletes it") {
  const Json secret = preflight_object("v1", "Secret", "x");
  const Json job = needing_secret_x("Job");
  CHECK(PreflightCase().adds(needing_secret_x()).hooks(secret, "pre-upgrade").actions().empty());
  CHECK(PreflightCase().adds(needing_secret_x()).hooks(secret, "pre-upgrade", "0", "hook-succeeded").actions() ==
        "hold");
  CHECK(
      PreflightCase().hooks(job, "pre-upgrade").hooks(secret, "pre-upgrade", "-1", "hook-succeeded").actions().empty());
  CHECK(PreflightCase().hooks(job, "pre-upgrade").hooks(secret, "pre-upgrade", "1").actions() == "hold");
  CHECK(PreflightCase().hooks(job, "pre-upgrade").adds(secret).actions() == "hold");
  CHECK(PreflightCase().hooks(job, "post-upgrade").adds(secret).actions().empty());
}

TEST_CASE("a new workload that repeats an old fault warns, and a running one that takes it up holds") {
  CHECK(PreflightCase().keeps(needing_secret_x("DaemonSet")).adds(needing_secret_x()).actions() == "warn warn");
  CHECK(PreflightCase().keeps(needing_secret_x("DaemonSet")).changes(workload_with(""), needing_secret_x()).actions() ==
        "warn hold");
}

TEST_CASE("a duplicate variable names its winner and hides a secret one") {
  const Findings found =
      PreflightCase()
          .adds(workload_with("",
                              "env: [{name: A, value: one}, {name: A, value: two}, "
                              "{name: PASSWORD, value: first-pass}, {name: PASSWORD, value: other-pass}]"))
          .findings();
  REQUIRE(found.size() == 2);
  CHECK(found[0].summary == "Container web of Deployment deployment sets A 2 times; \"two\" wins");
  CHECK_FALSE(contains(found[1].summary + found[1].detail + to_text(found[1].facts), "-pass"));
}

TEST_CASE("a proxy captures the API server unless Go's rules exclude its address") {
  const Json account = preflight_object("v1", "ServiceAccount", "default");
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"{name: NO_PROXY, value: '.svc,.cluster.local,kubernetes.default'}", "hold"},
      {"{name: NO_PROXY, value: '10.43.0.1:6443'}", "hold"},
      {"{name: NO_PROXY, value: '10.43.*'}", "hold"},
      {"{name: NO_PROXY, value: .svc}, {name: no_proxy, value: 10.43.0.1}", "hold"},
      {"{name: no_proxy, value: 'a, 10.43.0.1:443'}", ""},
      {"{name: NO_PROXY, value: '*'}", ""},
      {"{name: NO_PROXY, value: '$(KUBERNETES_SERVICE_HOST)'}", ""},
      {"{name: API, value: 10.43.0.1}, {name: NO_PROXY, value: '$(API)'}", ""},
      {"{name: NO_PROXY, value: .svc}, {name: KUBERNETES_SERVICE_HOST, value: kubernetes.default.svc}", ""},
      {"{name: NO_PROXY, valueFrom: {secretKeyRef: {name: unread, key: k}}}", ""},
      {"{name: NO_PROXY, value: 10.0.0.0/8}", "info"}};
  for (const auto& [variables, expected] : rows) {
    CAPTURE(variables);
    const Json workload = workload_with("", "env: [{name: https_proxy, value: p}, " + variables + "]");
    CHECK(PreflightCase().beside(account).changes(workload_with(""), workload).actions() == expected);
  }
}

TEST_CASE("a proxy matters only for HTTPS and with a token") {
  const std::string proxy = "env: [{name: HTTPS_PROXY, value: p}]";
  const Json account = preflight_object("v1", "ServiceAccount", "default", "automountServiceAccountToken: false");
  CHECK(PreflightCase().beside(account).adds(workload_with("", proxy)).actions().empty());
  CHECK(PreflightCase().beside(account).adds(workload_with("automountServiceAccountToken: true", proxy)).actions() ==
        "hold");
  CHECK(PreflightCase().adds(workload_with("automountServiceAccountToken: false", proxy)).actions().empty());
  CHECK(PreflightCase().adds(workload_with("", "env: [{name: HTTP_PROXY, value: p}]")).actions().empty());
}

TEST_CASE("a namespace that leaves a webhook holds unless that cannot be shown or a twin takes over") {
  const std::string rule = "rules: [{apiGroups: [''], resources: [pods], operations: [CREATE]}]";
  const std::string first = "{name: a, " + rule + ", namespaceSelector: {matchLabels: {mesh: old}}";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {first + "}", "hold"},
      {first + ", matchConditions: [{name: c}]}", "warn"},
      {first + ", objectSelector: {matchLabels: {a: b}}}", "warn"},
      {first + "}, {name: b, " + rule + ", namespaceSelector: {matchLabels: {mesh: new}}}", "warn"},
      {"{name: a, " + rule + "}", ""},
      {"{name: a, rules: [{scope: Cluster}], namespaceSelector: {matchLabels: {mesh: old}}}", ""}};
  for (const auto& [webhooks, expected] : rows) {
    CAPTURE(webhooks);
    PreflightCase release;
    release.snapshot.preflight.webhook_configurations = {preflight_object(
        "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mesh", "webhooks: [" + webhooks + "]")};
    release.changes(preflight_object("v1", "Namespace", "lab", "metadata: {labels: {mesh: old}}"),
                    preflight_object("v1", "Namespace", "lab", "metadata: {labels: {mesh: new}}"));
    CHECK(release.actions() == expected);
  }
}

}  // namespace driftgate
