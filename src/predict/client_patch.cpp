#include "predict/client_patch.hpp"

#include <array>

#include "helm/traits.hpp"
#include "merge/difference.hpp"
#include "merge/helm_patch.hpp"

namespace driftgate::predict {
namespace {

/// What Kubernetes has added since 1.29, the library of Helm 3.14. Alpha kinds are left out.
struct Addition {
  std::string_view name;  ///< After "io.k8s.api.".
  helm::Trait known_with;
};

/// Each stands for all the kinds whose names start so.
constexpr auto kAddedKinds = std::to_array<Addition>({
    {"admissionregistration.v1.ValidatingAdmissionPolicy", helm::Trait::kKubernetes30},
    {"networking.v1beta1.IPAddress", helm::Trait::kKubernetes31},
    {"networking.v1beta1.ServiceCIDR", helm::Trait::kKubernetes31},
    {"storage.v1beta1.VolumeAttributesClass", helm::Trait::kKubernetes31},
    {"resource.v1beta1.", helm::Trait::kKubernetes32},
    {"certificates.v1beta1.ClusterTrustBundle", helm::Trait::kKubernetes33},
    {"coordination.v1beta1.LeaseCandidate", helm::Trait::kKubernetes33},
    {"networking.v1.IPAddress", helm::Trait::kKubernetes33},
    {"networking.v1.ServiceCIDR", helm::Trait::kKubernetes33},
    {"resource.v1beta2.DeviceTaintRule", helm::Trait::kKubernetes36},
    {"resource.v1beta2.", helm::Trait::kKubernetes33},
    {"admissionregistration.v1beta1.MutatingAdmissionPolicy", helm::Trait::kKubernetes34},
    {"resource.v1.", helm::Trait::kKubernetes34},
    {"storage.v1.VolumeAttributesClass", helm::Trait::kKubernetes34},
    {"certificates.v1beta1.PodCertificateRequest", helm::Trait::kKubernetes35},
    {"storagemigration.v1beta1.", helm::Trait::kKubernetes35},
    {"admissionregistration.v1.MutatingAdmissionPolicy", helm::Trait::kKubernetes36},
});

/// Only maps and lists: Helm needs no type for a scalar, nor for what is inside a list that it replaces whole.
constexpr auto kAddedFields = std::to_array<Addition>({
    {"batch.v1.JobSpec.successPolicy", helm::Trait::kKubernetes30},
    {"core.v1.PodSecurityContext.appArmorProfile", helm::Trait::kKubernetes30},
    {"core.v1.SecurityContext.appArmorProfile", helm::Trait::kKubernetes30},
    {"core.v1.Volume.image", helm::Trait::kKubernetes31},
    {"core.v1.PodSpec.resources", helm::Trait::kKubernetes32},
    {"core.v1.Container.restartPolicyRules", helm::Trait::kKubernetes34},
    {"core.v1.EnvVarSource.fileKeyRef", helm::Trait::kKubernetes34},
    {"core.v1.PodSpec.workloadRef", helm::Trait::kKubernetes35},
    {"core.v1.PodSpec.schedulingGroup", helm::Trait::kKubernetes36},
});

std::string short_type_name(const merge::Schema& schema) { return replace_all(schema.type_name(), "io.k8s.api.", ""); }

bool knows_kind(const ReleaseObject& object, const HelmSpan& helm) {
  if (!object.schema.is_built_in()) return false;
  const std::string name = short_type_name(object.schema);
  for (const auto& [start, known_with] : kAddedKinds) {
    if (!name.starts_with(start)) continue;
    // Either patch leaves the same where nobody has edited the object.
    return merge::object_differences(object.unpatched, object.live, object.schema).empty()
               ? helm::agreed_on(helm, known_with).value_or(true)
               : helm::has_trait(helm, known_with);
  }
  return true;
}

/// Helm looks up the type of each map or list that two versions both have, and that differs.
void require_known_fields(const Json& from, const Json& to, const merge::Schema& schema, const HelmSpan& helm) {
  if (to.is_array() && schema.has_patch_strategy("merge")) {
    const std::string key = schema.merge_key();
    for (const Json& element : to) {
      const auto before =
          std::ranges::find(list_at(from, {}), at(element, {key}), [&](const Json& other) { return at(other, {key}); });
      if (before != list_at(from, {}).end()) require_known_fields(*before, element, schema.element(), helm);
    }
  }
  for (const auto& [name, value] : map_at(to, {})) {
    const Json& before = at(from, {name});
    if (!value.is_structured() || before.type() != value.type() || before == value) continue;
    const std::string field = short_type_name(schema) + "." + name;
    for (const auto& [added, known_with] : kAddedFields) {
      if (field == added && !helm::has_trait(helm, known_with))
        throw PatchFailure("it cannot compare " + field + ", since " + helm::describe_row(known_with));
    }
    require_known_fields(before, value, schema.field(name), helm);
  }
}

}  // namespace

ClientPatch client_patch(const ReleaseObject& object, const Json& from, const Json& target, const HelmSpan& helm) {
  if (!knows_kind(object, helm)) return {merge::json_merge_patch(from, target)};
  for (const Json* before : {&from, &*object.live}) require_known_fields(*before, target, object.schema, helm);
  try {
    return {merge::strategic_merge_patch(from, target, object.live, object.schema), true};
  } catch (const Error& error) {
    throw PatchFailure(error.cause());
  }
}

}  // namespace driftgate::predict
