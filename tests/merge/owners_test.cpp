#include "merge/owners.hpp"

#include "merge/restore.hpp"
#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::merge {
namespace {

Json edited_workload() {
  return yaml(R"(
metadata:
  managedFields:
    - manager: helm
      operation: Apply
      fieldsV1: {"f:env": {'k:{"name":"A"}': {".": {}, "f:name": {}}}, "f:selector": {}}
    - manager: kubectl-edit
      time: "2026-01-02T03:04:05Z"
      fieldsV1: {"f:env": {'k:{"name":"A"}': {"f:value": {}}, 'k:{"name":"B"}': {".": {}}}, "f:added": {}}
    - {manager: watcher, subresource: status, fieldsV1: {"f:defaulted": {}}}
env: [{name: A, value: edited}, {name: B}]
selector: {app: a}
added: 1
defaulted: 1
)");
}

std::string managers_of(const Path& path) {
  Strings managers;
  for (const Owner& owner : owners_of(edited_workload(), path)) managers.push_back(owner.manager);
  return join(managers, " ");
}

}  // namespace

TEST_CASE("a value's owners are those who own it, a part of it, or an atomic value around it") {
  const Path variable = field_path({"env"}) + Step{.key = yaml("name: A")};
  CHECK(managers_of(variable) == "helm kubectl-edit");
  CHECK(managers_of(variable + Step{.field = "value"}) == "kubectl-edit");
  CHECK(managers_of(field_path({"selector", "app"})) == "helm");
  CHECK(managers_of(field_path({"defaulted"})).empty());
}

TEST_CASE("Helm, the control plane and driftgate are not outsiders") {
  for (const char* manager : {"helm", "kube-controller-manager", "before-first-apply", "driftgate"}) {
    CHECK_FALSE(Owner{.manager = manager}.is_outsider());
  }
  CHECK(Owner{.manager = "kubectl-patch"}.is_outsider());
}

TEST_CASE("restoring puts the manifest back, drops what outsiders added and keeps defaults") {
  Json restored = restore(edited_workload(), yaml("{env: [{name: A, value: a}, {name: C}], selector: {role: b}}"),
                          workload_schema(), &Owner::is_outsider);
  restored.erase("metadata");
  CHECK(restored == yaml("{env: [{name: A, value: a}, {name: C}], selector: {role: b}, defaulted: 1}"));
}

TEST_CASE("a scale that nobody owns is taken out by restoring") {
  CHECK(restore(yaml("spec: {replicas: 5, paused: true}"), yaml("spec: {}"), {}, &Owner::is_outsider) ==
        yaml("spec: {paused: true}"));
}

TEST_CASE("a program that embeds Helm is known by Helm's mark and by its time") {
  const auto helms_among = [](const std::string& marker, const std::string& time) {
    SharedJson object = yaml(R"(
metadata:
  managedFields:
  - fieldsV1: {"f:spec": {}, "f:metadata": {"f:annotations": {"f:meta.helm.sh/release-name": {}}}}
  - {manager: provider_v2.13.0, time: "2026-01-02T03:00:01Z", fieldsV1: {"f:spec": {}}}
  - {manager: k9s, time: "2026-01-02T03:00:01Z", fieldsV1: {"f:spec": {}}})");
    object.edit()["metadata"]["managedFields"][0].update({{"manager", marker}, {"time", time}});
    mark_embedded_helm(object, parse_time("2026-01-02T03:00:00Z").value());
    Strings helms;
    for (const Owner& owner : owners_of(object, field_path({"spec"}))) {
      if (owner.is_helm()) helms.push_back(owner.manager);
    }
    return join(helms, " ");
  };
  CHECK(helms_among("provider_v2.12.1", "2025-01-01T00:00:00Z") == "provider_v2.12.1 provider_v2.13.0");
  CHECK(helms_among("operator", "2026-01-02T03:02:00Z") == "operator");
  CHECK(helms_among("restorer", "2026-01-03T00:00:00Z").empty());
  CHECK(helms_among("kubectl-annotate", "2026-01-02T03:00:00Z").empty());
}

}  // namespace driftgate::merge
