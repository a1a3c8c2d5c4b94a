#include "merge/immutable.hpp"

#include <array>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "merge/path.hpp"
#include "merge/stored_form.hpp"

namespace driftgate::merge {
namespace {

/// Whether the server refuses a change to the field, given the whole object before and after.
using Condition = bool (*)(const Json& live, const Json& after);

bool always(const Json& /*live*/, const Json& /*after*/) { return true; }

bool is_marked_immutable(const Json& live, const Json& /*after*/) { return flag_at(live, {"immutable"}); }

/// The server lets parts of a suspended Job's template change, and which ones depends on its version.
bool is_not_suspended(const Json& live, const Json& /*after*/) { return !flag_at(live, {"spec", "suspend"}); }

/// An address that is left out stays as it is.
bool both_have_address(const Json& live, const Json& after) {
  return !text_at(live, {"spec", "clusterIP"}).empty() && !text_at(after, {"spec", "clusterIP"}).empty() &&
         text_at(after, {"spec", "type"}) != "ExternalName";
}

bool has_class(const Json& live, const Json& /*after*/) { return !at(live, {"spec", "storageClassName"}).is_null(); }

bool has_volume(const Json& live, const Json& /*after*/) { return !text_at(live, {"spec", "volumeName"}).empty(); }

/// Only a bound claim may be resized. It may be lowered only to take back a growth that has not happened.
bool cannot_resize(const Json& live, const Json& after) {
  const auto size = [](const Json& claim) {
    return amount_of(at(claim, {"spec", "resources", "requests", "storage"}));
  };
  return text_at(live, {"status", "phase"}) != "Bound" ||
         (size(after) < size(live) && size(after) <= amount_of(at(live, {"status", "capacity", "storage"})));
}

struct ImmutableFields {
  const char* kinds;
  const char* fields;
  Condition condition = always;
};

constexpr auto kImmutableFields = std::to_array<ImmutableFields>({
    {"Deployment DaemonSet ReplicaSet StatefulSet Job", "spec.selector"},
    {"StatefulSet", "spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates"},
    {"Job", "spec.template", is_not_suspended},
    {"Service", "spec.clusterIP", both_have_address},
    {"PersistentVolumeClaim", "spec.accessModes spec.volumeMode spec.selector"},
    {"PersistentVolumeClaim", "spec.storageClassName", has_class},
    {"PersistentVolumeClaim", "spec.volumeName", has_volume},
    {"PersistentVolumeClaim", "spec.resources.requests.storage", cannot_resize},
    {"RoleBinding ClusterRoleBinding", "roleRef"},
    {"Secret", "type"},
    {"ConfigMap Secret", "data binaryData immutable", is_marked_immutable},
    {"StorageClass", "provisioner parameters reclaimPolicy volumeBindingMode"},
    {"PriorityClass", "value"},
    {"IngressClass", "spec.controller"},
    {"RuntimeClass", "handler"},
    {"CustomResourceDefinition", "spec.scope"},
});

/// What the server adds to a claim template, and to a reference to a container's resources.
bool is_filled_in(const Schema& parent, const std::string& field, const Json& value) {
  if (parent.type_name().ends_with(".PersistentVolumeClaim")) return is_one_of(field, {"apiVersion", "kind", "status"});
  return parent.type_name().ends_with(".ResourceFieldSelector") && field == "divisor" && value == "0";
}

/// The same for two spellings that the server takes as equal. What is empty is null.
Json canonical(const Json& value, const Schema& schema) {
  if (value.empty()) return {};
  if (schema.type_name().ends_with("resource.Quantity")) return amount_of(value);
  if (value.is_array()) return mapped(value, [&](const Json& element) { return canonical(element, schema.element()); });
  if (!value.is_object()) return value;
  Json fields;
  for (const auto& [name, field] : map_at(value, {})) {
    Json kept = canonical(field, schema.field(name));
    if (!kept.is_null() && !is_filled_in(schema, name, field)) fields[name] = std::move(kept);
  }
  return fields;
}

}  // namespace

Strings immutable_changes(const Json& live, const Json& after, const Schema& schema) {
  Strings changed;
  if (live.is_null() || !schema.is_built_in()) return changed;
  for (const auto& [kinds, fields, condition] : kImmutableFields) {
    if (!is_listed(text_at(live, {"kind"}), split_words(kinds)) || !condition(live, after)) continue;
    for (const std::string& field : split_words(fields)) {
      const Path path = mapped(split(field, '.'), [](const std::string& name) { return Step{.field = name}; });
      const Schema type = schema_at(schema, path);
      if (canonical(value_at(live, path), type) != canonical(value_at(after, path), type)) changed.push_back(field);
    }
  }
  return changed;
}

}  // namespace driftgate::merge
