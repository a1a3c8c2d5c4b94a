#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kube/discovery.hpp"
#include "merge/schema.hpp"
#include "model/object.hpp"

namespace driftgate {

/// The API server, with what has been learnt about it. Shared by all the releases of a run.
class Cluster {
 public:
  explicit Cluster(ApiClient& api) : api_(api), discovery_(api) {}

  ApiClient& api() { return api_; }
  Discovery& discovery() { return discovery_; }

  /// Fetches the resources and schemas of these objects together.
  void prepare(const std::vector<ObjectRef>& refs);
  /// Throws where the server has no schema for a built-in kind, whose merge then cannot be predicted.
  Schema schema_of(const ObjectRef& ref);

  bool serves(const ObjectRef& ref) { return discovery_.find(ref.api_version, ref.kind).has_value(); }
  /// The object with the namespace that Helm gives it: `home` if it names none, and none if its kind has none.
  Json placed(Json object, const std::string& home);
  /// Of a served kind.
  std::string path_of(const ObjectRef& ref);
  std::string collection_of(const ObjectRef& ref);

 private:
  ApiClient& api_;
  Discovery discovery_;
  std::map<std::string, std::shared_ptr<const Json>> definitions_;
};

}  // namespace driftgate
