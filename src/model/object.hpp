#pragma once

#include "base/json.hpp"

namespace driftgate::inline model {

struct ObjectRef {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  ///< Empty for a cluster-scoped object.
  std::string name;

  std::string group() const;
  /// The same in every API version of the object.
  std::string identity() const { return group() + "/" + kind + "/" + namespace_name + "/" + name; }
  bool is(std::string_view api_group, std::string_view of_kind) const {
    return kind == of_kind && group() == api_group;
  }
  /// "NetworkPolicy worker-egress", with the namespace where it is not `home`.
  std::string describe(const std::string& home) const;
};

ObjectRef reference_to(const Json& object);
Json as_json(const ObjectRef& ref);

/// The objects of a manifest in order, with lists flattened. Sets `had_lists` if there were any. `room` is as for
/// parse_yaml_documents.
std::vector<Json> parse_manifest(std::string_view manifest, const std::string& name, bool* had_lists = nullptr,
                                 size_t* room = nullptr);

/// A Secret as the server would store it, with `stringData` moved into `data`. Others are unchanged.
Json as_stored(Json object);

/// The pod template of a workload, or the pod itself; null for other objects.
const Json& pod_template(const Json& object);
/// The init containers and containers of a pod template.
std::vector<Json> containers_of(const Json& pod);

}  // namespace driftgate::inline model
