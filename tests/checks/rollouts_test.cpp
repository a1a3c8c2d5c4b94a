#include "support/catch.hpp"
#include "support/serving.hpp"
#include "support/values.hpp"

namespace driftgate::checks {

TEST_CASE("rollout-at-risk warns where the new pods may never replace the old") {
  const char* warns = "permit rollout-at-risk:warn";
  const auto node = [](const std::string& name) {
    return object_of_kind("Node", name, "metadata: {labels: {disk: ssd}}, status: {allocatable: {cpu: '1'}}");
  };
  const auto restarting = [](const std::string& spec, const std::string& pod, const std::string& container = "") {
    return Case().changes(deployment_of("web", spec, pod, container),
                          deployment_of("web", spec, pod, "args: [a], " + container));
  };
  const auto choosing = [&](const std::string& disk) {
    return Case()
        .changes(deployment_of("web"), deployment_of("web", "replicas: 2", "nodeSelector: {disk: " + disk + "}"))
        .beside(node("a"));
  };
  const auto mounting = [&](const std::string& spec, const std::string& mode) {
    return restarting(spec, "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]",
                      "volumeMounts: [{name: v, mountPath: /d}]")
        .keeps(object_of_kind("PersistentVolumeClaim", "c", "spec: {accessModes: [" + mode + "]}"))
        .beside(node("a"));
  };
  const std::string large = "resources: {requests: {cpu: 600m}}";
  const auto quota = [](const std::string& pods) {
    return object_of_kind("ResourceQuota", "q", "spec: {hard: {pods: '" + pods + "'}}");
  };
  check_rows({{"no such node", choosing("hdd"), warns},
              {"such a node", choosing("ssd"), "permit"},
              {"no room to surge", restarting("", "", large).beside(node("a")), warns},
              {"room on another", restarting("", "", large).beside(node("a")).beside(node("b")), "permit"},
              {"no surge", restarting("strategy: {type: Recreate}", "", large).beside(node("a")), "permit"},
              {"a claim for one node", mounting("", "ReadWriteOnce").beside(node("b")), warns},
              {"and only one node", mounting("", "ReadWriteOnce"), "permit"},
              {"a claim for many", mounting("", "ReadWriteMany").beside(node("b")), "permit"},
              {"the old pod stops first",
               mounting("strategy: {rollingUpdate: {maxUnavailable: 1}}", "ReadWriteOnce").beside(node("b")), "permit"},
              {"a full quota", restarting("", "").beside(quota("1")), warns},
              {"room in it", restarting("", "").beside(quota("2")), "permit"},
              {"a hook that serves",
               Case().keeps(service_for("web", "web")).keeps(deployment_of("web")).with(as_replaced_hook), warns},
              {"one that does not", Case().keeps(deployment_of("web")).with(as_replaced_hook), "permit"}});
}

TEST_CASE("a limit or a level that comes with the upgrade counts for its pods") {
  const char* holds = "hold pods-refused:hold";
  const auto level = [](const std::string& name) {
    return object_of_kind("Namespace", "lab", "metadata: {labels: {pod-security.kubernetes.io/enforce: " + name + "}}");
  };
  const auto raising = [&](const std::string& name, const Json& workload) {
    return Case().changes(level("privileged"), level(name)).keeps(workload);
  };
  const Json restricted =
      deployment_of("web", "", "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}",
                    "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}");
  const auto quota = [](const std::string& hard) {
    return object_of_kind("ResourceQuota", "q", "spec: {hard: {" + hard + "}}");
  };
  const auto scaling = [](const std::string& to) {
    return Case().changes(deployment_of("web"), deployment_of("web", "replicas: " + to));
  };
  check_rows({{"restricted", raising("restricted", deployment_of("web")), holds},
              {"which the pods meet", raising("restricted", restricted), "permit"},
              {"baseline", raising("baseline", deployment_of("web")), "permit"},
              {"on the host's network", raising("baseline", deployment_of("web", "", "hostNetwork: true")), holds},
              {"a quota wants requests", serving().adds(quota("requests.cpu: '4'")), holds},
              {"a quota is too small", serving().adds(quota("pods: '1'")), holds},
              {"it is large enough", serving().adds(quota("pods: '2'")), "permit"},
              {"the replicas outgrow it", scaling("4").beside(quota("pods: '3'")), holds},
              {"they fit", scaling("3").beside(quota("pods: '3'")), "permit"},
              {"but not beside a neighbour", scaling("3").beside(quota("pods: '3'")).beside(deployment_of("api", "")),
               holds}});
}

TEST_CASE("an Ingress holds if it names what goes, and an autoscaler or lost rights warn") {
  const auto secured = [](const std::string& secret) {
    return ingress_of("shop", {"shop.test / web"}, "tls: [{secretName: " + secret + "}]");
  };
  const Json secret = object_of_kind("Secret", "tls");
  const auto role = [](const std::string& verbs) {
    return object_of_kind("Role", "r", "rules: [{apiGroups: [''], resources: [pods], verbs: [" + verbs + "]}]");
  };
  const Json binding = object_of_kind(
      "RoleBinding", "b",
      "roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: default, namespace: lab}]");
  check_rows(
      {{"its certificate goes", serving().keeps(secured("tls")).changes(secret, nullptr),
        "hold dangling-reference:hold"},
       {"a neighbour's", serving().beside(secured("tls")).changes(secret, nullptr), "hold dangling-reference:hold"},
       {"it names a new one",
        serving()
            .changes(secured("tls"), secured("new"))
            .changes(secret, nullptr)
            .adds(object_of_kind("Secret", "new")),
        "permit"},
       {"it is renamed too",
        serving()
            .changes(secured("tls"), nullptr)
            .adds(ingress_of("store", {"shop.test / web"}, "tls: [{secretName: tls}]"))
            .changes(secret, nullptr),
        "hold dangling-reference:hold"},
       {"its Gateway goes",
        serving()
            .keeps(object_of_kind("HTTPRoute", "r", "spec: {parentRefs: [{name: g}]}"))
            .changes(object_of_kind("Gateway", "g"), nullptr),
        "hold dangling-reference:hold"},
       {"it was missing", serving().keeps(secured("tls")), "permit"},
       {"no target", serving().changes(deployment_of("api"), nullptr).beside(autoscaler_for("api")),
        "permit dangling-reference:warn"},
       {"fewer rights", serving().keeps(binding).changes(role("get, list"), role("get")), "permit rights-lost:warn"},
       {"more rights", serving().keeps(binding).changes(role("get"), role("'*'")), "permit"}});
}

}  // namespace driftgate::checks
