#include "support/catch.hpp"
#include "support/serving.hpp"
#include "support/values.hpp"

namespace driftgate::checks {
namespace {

Json on_volume(const std::string& source, const std::string& mount = "mountPath: /data", const std::string& more = "") {
  return deployment_of("db", "strategy: {type: Recreate}", "volumes: [{name: v, " + source + "}]",
                       "volumeMounts: [{name: v, " + mount + "}], " + more);
}

const char* const kOnClaim = "persistentVolumeClaim: {claimName: data}";

Case remounting(const Json& now, const Json& after) {
  return Case()
      .keeps(object_of_kind("PersistentVolumeClaim", "data"))
      .keeps(object_of_kind("PersistentVolumeClaim", "other"))
      .changes(now, after);
}

}  // namespace

TEST_CASE("data-detached holds where a workload would not find its data") {
  const char* holds = "hold data-detached:hold";
  const Json usual = on_volume(kOnClaim);
  const auto told = [](const std::string& mount, const std::string& folder) {
    return on_volume(kOnClaim, mount, "env: [{name: DATA_DIR, value: " + folder + "}]");
  };
  const auto renamed = [](Json workload) {
    workload["metadata"]["name"] = "store";
    return workload;
  };
  const Json from_settings = on_volume(kOnClaim, "mountPath: /data", "envFrom: [{configMapRef: {name: db}}]");
  const auto settings = [](const std::string& folder) {
    return object_of_kind("ConfigMap", "db", "data: {DATA_DIR: " + folder + "}");
  };
  const std::string postgres = "mountPath: /var/lib/postgresql/data";
  check_rows(
      {{"an emptyDir", remounting(usual, on_volume("emptyDir: {}")), holds},
       {"another claim", remounting(usual, on_volume("persistentVolumeClaim: {claimName: other}")), holds},
       {"another path", remounting(usual, on_volume(kOnClaim, "mountPath: /srv")), "permit"},
       {"another folder of the claim", remounting(usual, on_volume(kOnClaim, "mountPath: /data, subPath: db")), holds},
       {"told another folder", remounting(told("mountPath: /data", "/data"), told("mountPath: /data", "/data/db")),
        holds},
       {"the same folder by another way",
        remounting(told("mountPath: /data", "/data/db"), told("mountPath: /data, subPath: db", "/data")), "permit"},
       {"PGDATA is first set",
        remounting(on_volume(kOnClaim, postgres),
                   on_volume(kOnClaim, postgres, "env: [{name: PGDATA, value: /var/lib/postgresql/data/pg}]")),
        holds},
       {"through a ConfigMap",
        remounting(from_settings, from_settings).changes(settings("/data"), settings("/data/db")), holds},
       {"which keeps the folder",
        remounting(from_settings, from_settings).changes(settings("/data"), settings("/data/")), "permit"},
       {"by a flag",
        remounting(on_volume(kOnClaim, "mountPath: /data", "args: [--data-dir, /data]"),
                   on_volume(kOnClaim, "mountPath: /data", "args: [--data-dir, /srv]")),
        holds},
       {"a cache moves",
        remounting(on_volume(kOnClaim, "mountPath: /data", "args: [--data-cache, /data]"),
                   on_volume(kOnClaim, "mountPath: /data", "args: [--data-cache, /tmp]")),
        "permit"},
       {"what serves its host lacks it",
        remounting(usual, nullptr)
            .changes(service_for("db", "db"), nullptr)
            .adds(deployment_of("web"))
            .adds(service_for("web", "web"))
            .changes(ingress_of("i", {"a / db"}), ingress_of("i", {"a / web"})),
        holds},
       {"another host path", remounting(on_volume("hostPath: {path: /srv/a}"), on_volume("hostPath: {path: /srv/b}")),
        holds},
       {"one of the node's own", remounting(on_volume("hostPath: {path: /var/log}"), on_volume("emptyDir: {}")),
        "permit"},
       {"it gains data", remounting(on_volume("emptyDir: {}"), usual), "permit"},
       {"its successor lacks it", remounting(usual, nullptr).adds(renamed(on_volume("emptyDir: {}"))), holds},
       {"its successor has it", remounting(usual, nullptr).adds(renamed(usual)), "permit"},
       {"the claim goes too",
        Case()
            .changes(object_of_kind("PersistentVolumeClaim", "data"), nullptr)
            .changes(usual, on_volume("emptyDir: {}")),
        "hold object-deleted:hold"}});
}

TEST_CASE("image-major-changes holds where another major version would write to the same data") {
  const char* holds = "hold image-major-changes:hold";
  const auto running = [](const std::string& from, const std::string& to, const std::string& source = kOnClaim,
                          const std::string& mount = "mountPath: /data") {
    return remounting(on_volume(source, mount, "image: '" + from + "'"),
                      on_volume(source, mount, "image: '" + to + "'"));
  };
  check_rows({{"up", running("pg:16.4", "pg:17.0"), holds},
              {"down", running("pg:17", "pg:16"), holds},
              {"a minor version", running("pg:16.4", "pg:16.5"), "permit"},
              {"a date", running("pg:2024.12", "pg:2025.1"), "permit"},
              {"no data", running("pg:16", "pg:17", "emptyDir: {}"), "permit"},
              {"it only reads", running("pg:16", "pg:17", kOnClaim, "mountPath: /data, readOnly: true"), "permit"}});
}

TEST_CASE("object-deleted holds however a claim goes") {
  const char* holds = "hold object-deleted:hold";
  const auto set = [](int replicas, const std::string& policy) {
    Json object = deployment_of(
        "db",
        "replicas: " + std::to_string(replicas) +
            ", volumeClaimTemplates: [{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: {whenScaled: " +
            policy + "}");
    object["kind"] = "StatefulSet";
    return object;
  };
  const Json claim = object_of_kind("PersistentVolumeClaim", "data");
  const Json owner = object_of_kind("Widget", "db", "metadata: {uid: u1}");
  const auto owned_by = [](const std::string& owners) {
    return object_of_kind("PersistentVolumeClaim", "data", "metadata: {ownerReferences: [" + owners + "]}");
  };
  const Json between = object_of_kind("StatefulSet", "db", "metadata: {uid: u2, ownerReferences: [{uid: u1}]}");
  check_rows(
      {{"as a hook", serving().keeps(claim).with(as_replaced_hook), holds},
       {"a ConfigMap as a hook", serving().keeps(object_of_kind("ConfigMap", "c")).with(as_replaced_hook), "permit"},
       {"by scaling", Case().changes(set(3, "Delete"), set(1, "Delete")), holds},
       {"which retains them", Case().changes(set(3, "Delete"), set(1, "Retain")), "permit"},
       {"by its autoscaler",
        Case()
            .keeps(set(3, "Delete"))
            .adds(object_of_kind("HorizontalPodAutoscaler", "db",
                                 "spec: {maxReplicas: 1, scaleTargetRef: {kind: StatefulSet, name: db}}")),
        holds},
       {"scaling up", Case().changes(set(1, "Delete"), set(3, "Delete")), "permit"},
       {"with its owner", serving().changes(owner, nullptr).beside(owned_by("{uid: u1}")), holds},
       {"with its owner's owner",
        serving()
            .changes(owner, nullptr)
            .beside(between)
            .beside(owned_by("{uid: u2, apiVersion: apps/v1, kind: StatefulSet, name: db}")),
        holds},
       {"it has another owner", serving().changes(owner, nullptr).beside(owned_by("{uid: u1}, {uid: u3}")), "permit"},
       {"claims cannot be listed",
        serving().changes(owner, nullptr).with(answering("/persistentvolumeclaims", no_right())),
        "unknown blind-spot:unknown"}});
}

TEST_CASE("a custom resource may go unless it declares data, or an operator keeps something for it") {
  const char* holds = "hold object-deleted:hold";
  const auto kept = [](const std::string& name, const std::string& spec) {
    return object_of_kind("Widget", name, "metadata: {finalizers: [example.test/clean]}, spec: {" + spec + "}");
  };
  const Json storing = object_of_kind("Widget", "a", "spec: {storage: {size: 1Gi}}");
  const Json plain = object_of_kind("Widget", "a", "spec: {size: 1}");
  check_rows(
      {{"plain", serving().changes(plain, nullptr), "permit"},
       {"with storage", serving().changes(storing, nullptr), holds},
       {"which it stops asking for", serving().changes(storing, plain), "hold data-detached:hold"},
       {"with a finalizer", serving().changes(kept("a", "size: 1"), nullptr), holds},
       {"and a successor", serving().changes(kept("a", "size: 1"), nullptr).adds(kept("b", "size: 1")), "permit"}});
}

TEST_CASE("capacity-lost holds where a workload or the whole release stops running, or loses its autoscaler's number") {
  const char* holds = "hold capacity-lost:hold";
  const auto with = [](int replicas) { return deployment_of("web", "replicas: " + std::to_string(replicas)); };
  const auto autoscaled = [&](const Json& target, int after) {
    return Case().changes(with(8), with(after)).with([&](Case& it) {
      it.scenario.objects[0].shipped = deployment_of("web", "");
      it.scenario.objects[0].target = target;
    });
  };
  const Json autoscaler = autoscaler_for("web");
  const auto at_least = [&](int replicas) {
    Json object = autoscaler;
    object["spec"]["minReplicas"] = replicas;
    return object;
  };
  check_rows(
      {{"to 0", Case().changes(with(2), with(0)), holds},
       {"where an autoscaler may",
        Case()
            .changes(with(2), with(0))
            .adds(object_of_kind("ScaledObject", "web", "spec: {scaleTargetRef: {name: web}}")),
        "permit"},
       {"the autoscaler goes", autoscaled(with(1), 1).changes(autoscaler, nullptr), holds},
       {"and the number stays", autoscaled(with(8), 8).changes(autoscaler, nullptr), "permit"},
       {"it is replaced", autoscaled(deployment_of("web", ""), 1).keeps(autoscaler), holds},
       {"the chart states less than its minimum", Case().changes(with(8), with(1)).keeps(at_least(2)), holds},
       {"or just that", Case().changes(with(8), with(2)).keeps(at_least(2)), "permit"},
       {"the last workload goes", Case().changes(with(2), nullptr).keeps(object_of_kind("ConfigMap", "c")), holds},
       {"beside a CronJob", Case().changes(with(2), nullptr).keeps(object_of_kind("CronJob", "c")), "permit"},
       {"with its Service",
        Case()
            .changes(with(2), nullptr)
            .changes(service_for("web", "web"), nullptr)
            .keeps(object_of_kind("CronJob", "c")),
        holds},
       {"everything goes",
        Case().changes(object_of_kind("ConfigMap", "c"), nullptr).changes(object_of_kind("ConfigMap", "d"), nullptr),
        holds},
       {"a side part goes",
        serving().changes(deployment_of("cache"), nullptr).changes(service_for("cache", "cache"), nullptr), "permit"}});
}

}  // namespace driftgate::checks
