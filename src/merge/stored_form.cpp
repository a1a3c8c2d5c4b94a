#include "merge/stored_form.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/lists.hpp"
#include "merge/owners.hpp"

namespace driftgate::merge {
namespace {

/// Those that the server's code sets, and its schemas leave out. By the type's name after "io.k8s.api.".
const Json& unpublished_defaults(const Schema& schema) {
  static const Json table = Json::parse(R"({
    "admissionregistration.v1.RuleWithOperations": {"scope": "*"},
    "apps.v1.DaemonSetSpec": {"revisionHistoryLimit": 10},
    "apps.v1.DeploymentSpec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600},
    "apps.v1.RollingUpdateStatefulSetStrategy": {"partition": 0},
    "apps.v1.StatefulSetSpec": {"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady"},
    "core.v1.ConfigMapVolumeSource": {"defaultMode": 420},
    "core.v1.Container": {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"},
    "core.v1.HTTPGetAction": {"scheme": "HTTP"},
    "core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
    "core.v1.PodSpec": {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
                        "securityContext": {}, "terminationGracePeriodSeconds": 30},
    "core.v1.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "core.v1.Secret": {"type": "Opaque"},
    "core.v1.SecretVolumeSource": {"defaultMode": 420},
    "core.v1.ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
    "networking.v1.NetworkPolicyPort": {"protocol": "TCP"},
    "rbac.v1.RoleRef": {"apiGroup": "rbac.authorization.k8s.io"},
    "storage.v1.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}})");
  return at(table, {replace_all(schema.type_name(), "io.k8s.api.", "")});
}

/// Whether the server drops a field that is false, zero or empty. No schema says so: it depends on whether the field is
/// a pointer in Go. Most numbers and booleans are, and most strings are not, so each list has the exceptions.
bool is_dropped_when_blank(const Schema& parent, const std::string& field, const Json& blank) {
  const std::string typed = parent.type_name().substr(parent.type_name().rfind('.') + 1) + "." + field;
  const auto is_among = [&](Keys names) { return is_one_of(field, names) || is_one_of(typed, names); };
  if (blank.is_string()) {
    return !is_among({"appProtocol", "CSIVolumeSource.fsType", "GRPCAction.service", "JSONSchemaProps.default",
                      "PersistentVolumeClaimSpec.storageClassName", "PodDNSConfigOption.value",
                      "TypedLocalObjectReference.apiGroup", "TypedObjectReference.apiGroup",
                      "volumeAttributesClassName"});
  }
  if (field == "readOnly") return !is_among({"AzureDiskVolumeSource.readOnly", "CSIVolumeSource.readOnly"});
  const bool of_pods = is_among({"hostIPC", "hostNetwork", "hostPID", "hostPort", "stdin", "stdinOnce", "tty"});
  const bool of_definitions = is_among({"CustomResourceColumnDefinition.priority", "deprecated", "exclusiveMaximum",
                                        "exclusiveMinimum", "nullable", "preserveUnknownFields", "uniqueItems",
                                        "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string"});
  return of_pods || of_definitions || typed.starts_with("Probe.") ||
         is_among({"AWSElasticBlockStoreVolumeSource.partition", "GCEPersistentDiskVolumeSource.partition",
                   "globalDefault", "healthCheckNodePort", "insecureSkipTLSVerify", "minReadySeconds", "nodePort",
                   "paused", "publishNotReadyAddresses", "ServiceBackendPort.number"});
}

class StoredForm {
 public:
  StoredForm(const Json& live, const Schema& schema)
      : object_(live),
        omits_blanks_(schema.is_built_in() || schema.type_name().starts_with("io.k8s.kube-aggregator.")) {}

  Json value(const Json& written, const Json& live, const Json& sent, const Schema& schema, const Path& path) const {
    if (written == live) return written;
    if (written.is_object()) return map(written, live, sent, schema, path);
    if (written.is_array() && !schema.list_keys().empty()) {
      return mapped(written, [&](const Json& element) {
        const Step step = element_step(element, schema);
        return value(element, value_at(live, step), value_at(sent, step), schema.element(), path + step);
      });
    }
    if (written == sent && written.size() == live.size() && is_helms_alone(path)) return live;
    if (written.is_array())
      return mapped(written, [&](const Json& element) { return value(element, {}, {}, schema.element(), path); });
    if (!schema.type_name().ends_with("resource.Quantity")) return written;
    return !live.is_null() && amount_of(live) == amount_of(written) ? live : Json(plain_text(written));
  }

 private:
  bool is_helms_alone(const Path& path) const {
    const std::vector<Owner> owners = owners_of(object_, path);
    return !owners.empty() && std::ranges::all_of(owners, &Owner::is_helm);
  }

  bool is_omitted(const std::string& name, const Json& written, const Schema& parent) const {
    if (parent.prunes(name)) return true;
    if (!omits_blanks_ || parent.has_free_keys() || !parent.field(name).is_known()) return false;
    if (written.is_array() || parent.field(name).has_free_keys()) return written.empty();
    return !written.is_object() && is_blank(written) && is_dropped_when_blank(parent, name, written);
  }

  Json map(const Json& written, const Json& live, const Json& sent, const Schema& schema, const Path& path) const {
    Json stored = schema.defaults();
    stored.update(map_at(unpublished_defaults(schema), {}));
    for (const auto& [name, field] : map_at(written, {})) {
      const Json& now = at(live, {name});
      const bool is_kept_null = field.is_null() && live.contains(name) && now.is_null();
      if (now.is_null() && !is_kept_null && is_omitted(name, field, schema)) continue;
      if (field.is_null() && !is_kept_null) continue;
      stored[name] = value(field, now, at(sent, {name}), schema.field(name), path + Step{.field = name});
    }
    return stored;
  }

  const Json& object_;
  bool omits_blanks_;
};

}  // namespace

double amount_of(const Json& quantity) {
  const std::string text = plain_text(quantity);
  char* unit = nullptr;
  const double number = std::strtod(text.c_str(), &unit);
  const size_t power = std::string_view("kMGTPE").find(*unit == 'K' ? 'k' : *unit);
  if (*unit == 'm') return number / 1000;
  return power == std::string_view::npos ? number : number * std::pow(unit[1] == 'i' ? 1024 : 1000, power + 1);
}

Json likely_stored(const Json& written, const Json& live, const Json& sent, const Schema& schema) {
  return StoredForm(live, schema).value(written, live, sent, schema, {});
}

}  // namespace driftgate::merge
