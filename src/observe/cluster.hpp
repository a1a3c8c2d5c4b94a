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
  /// For another thread: asks through `api`, and shares what either learns with `other`.
  Cluster(ApiClient& api, const Cluster& other)
      : api_(api), discovery_(api, other.discovery_), schemas_(other.schemas_) {}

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
  struct Schemas {
    std::timed_mutex turn;  ///< To fetch.
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<const Json>> definitions;  ///< By API version.
    std::map<std::string, Schema> of_kinds;
  };

  bool lacks_schema(const ObjectRef& ref);

  ApiClient& api_;
  Discovery discovery_;
  std::shared_ptr<Schemas> schemas_ = std::make_shared<Schemas>();
};

}  // namespace driftgate
