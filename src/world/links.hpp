#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/object.hpp"

// How objects depend on each other, by kind. What a pod names is in kube/references.hpp.
namespace driftgate::world {

/// Each is an API version and a kind.
using Kinds = std::vector<ObjectRef>;

enum class Relation : uint8_t {
  kRoutes,  ///< It sends traffic from outside to a Service.
  kCalls,   ///< The API server calls a Service for it.
  kScales,
  kNames,   ///< It needs the other object to exist.
  kStores,  ///< It asks its operator for storage, or stands for stored data.
};

/// Where traffic from outside arrives.
struct Entrance {
  std::string host;  ///< Empty for any.
  std::string path;
  bool is_exact = false;      ///< Else it takes all that starts with the path.
  std::string ingress_class;  ///< Empty where it names none.
};

struct Link {
  ObjectRef to;
  Json port;          ///< Of a Service: a number, a name, or null for any.
  std::string field;  ///< Where the object has the link.
  Entrance entrance;  ///< Of a route. A route with several has a Link for each.
};

/// Those that are optional are left out.
std::vector<Link> links_of(const Json& object, Relation relation);
bool has_links(const ObjectRef& kind, Relation relation);
/// Whether such links usually lead to objects of this kind.
bool is_linked_to(const ObjectRef& kind, Relation relation);
/// The kinds that have such links, where the table gives a version by which to list them.
Kinds kinds_with(Relation relation);

/// Whether it asks its operator for a volume.
bool asks_for_storage(const Json& object);
/// Whether it does that, or names a class of storage.
bool declares_data(const Json& object);
/// Whether an operator may keep something for it: a custom resource, unless its kind is known to be configuration.
bool may_be_operated(const ObjectRef& ref);

}  // namespace driftgate::world
