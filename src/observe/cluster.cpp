#include "observe/cluster.hpp"

#include <algorithm>

#include "base/encoding.hpp"

namespace driftgate {
namespace {

/// Custom resources merge without a schema. Their groups have a dot, and few end as Kubernetes' own do.
bool may_be_built_in(const ObjectRef& ref) { return !contains(ref.group(), ".") || ref.group().ends_with(".k8s.io"); }

}  // namespace

bool Cluster::lacks_schema(const ObjectRef& ref) {
  if (!serves(ref)) return false;
  const std::scoped_lock lock(schemas_->mutex);
  return !schemas_->definitions.contains(ref.api_version);
}

void Cluster::prepare(const std::vector<ObjectRef>& refs) {
  std::set<std::string> api_versions;
  for (const ObjectRef& ref : refs) api_versions.insert(ref.api_version);
  discovery_.load(api_versions);
  if (std::ranges::none_of(refs, [&](const ObjectRef& ref) { return lacks_schema(ref); })) return;

  // Waiting for another thread's turn saves fetching a schema twice, but an API that hangs must not hold up this one.
  const std::unique_lock turn(schemas_->turn, std::chrono::seconds(1));
  std::vector<ObjectRef> missing;
  std::vector<ApiRequest> requests;
  for (const ObjectRef& ref : refs) {
    if (!lacks_schema(ref) || api_versions.erase(ref.api_version) == 0) continue;
    missing.push_back(ref);
    requests.push_back({.path = "/openapi/v3" + api_path(ref.api_version, "", ""), .unparsed = true});
  }
  const std::vector<ApiResponse> responses = api_.send_all(requests);
  const std::scoped_lock lock(schemas_->mutex);
  for (size_t i = 0; i < missing.size(); ++i) {
    // A new CRD's schema is published a little after the kind is served.
    const bool can_do_without = responses[i].status == 404 && contains(missing[i].group(), ".");
    if (!responses[i].ok() && !can_do_without) throw responses[i].error("read the schema of " + missing[i].api_version);
    schemas_->definitions[missing[i].api_version] =
        can_do_without ? std::make_shared<const Json>() : parse_definitions(responses[i].text);
  }
}

Schema Cluster::schema_of(const ObjectRef& ref) {
  if (!serves(ref)) return {};
  prepare({ref});
  const std::scoped_lock lock(schemas_->mutex);
  Schema& schema = schemas_->of_kinds[ref.api_version + "/" + ref.kind];
  if (!schema.is_known()) {
    schema = Schema::of_kind(schemas_->definitions.at(ref.api_version), ref.group(),
                             ref.api_version.substr(ref.api_version.find('/') + 1), ref.kind);
  }
  if (!schema.is_known() && may_be_built_in(ref)) {
    throw Error("the server publishes no schema for " + ref.kind + " in " + ref.api_version,
                "Check that it serves /openapi/v3, as Kubernetes 1.24 and later do.");
  }
  return schema;
}

Json Cluster::placed(Json object, const std::string& home) {
  const ObjectRef ref = reference_to(object);
  const auto resource = discovery_.find(ref.api_version, ref.kind);
  if (resource && !resource->namespaced) {
    object["metadata"].erase("namespace");
  } else if (ref.namespace_name.empty()) {
    object["metadata"]["namespace"] = home;
  }
  return object;
}

std::string Cluster::collection_of(const ObjectRef& ref) {
  return api_path(ref.api_version, discovery_.find(ref.api_version, ref.kind).value().plural, ref.namespace_name);
}

std::string Cluster::path_of(const ObjectRef& ref) { return collection_of(ref) + "/" + url_encode(ref.name); }

}  // namespace driftgate
