#pragma once

#include "merge/schema.hpp"
#include "support/values.hpp"

namespace driftgate {

/// A kind with one of each way of merging, in the terms of the server's OpenAPI document.
inline merge::Schema workload_schema() {
  static const auto definitions = std::make_shared<const Json>(yaml(R"(
io.k8s.api.apps.v1.Workload:
  x-kubernetes-group-version-kind: [{group: apps, version: v1, kind: Workload}]
  properties:
    env: {x-kubernetes-patch-strategy: merge, x-kubernetes-patch-merge-key: name, items: {}}
    ports:
      x-kubernetes-list-map-keys: [port, protocol]
      items: {properties: {port: {}, protocol: {default: TCP}}}
    finalizers: {x-kubernetes-patch-strategy: merge}
    tags: {x-kubernetes-list-type: set}
    strategy: {x-kubernetes-patch-strategy: retainKeys}
    data: {additionalProperties: {type: string}}
    selector: {allOf: [{$ref: "#/components/schemas/Selector"}]}
Selector: {x-kubernetes-map-type: atomic}
)"));
  return merge::Schema::of_kind(definitions, "apps", "v1", "Workload");
}

}  // namespace driftgate
