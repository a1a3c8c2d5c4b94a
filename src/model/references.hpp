#pragma once

#include <string>
#include <vector>

#include "model/object.hpp"

namespace driftgate {

/// Something that pods cannot do without.
struct Reference {
  ObjectRef to;
  std::string key;   ///< Empty where the object itself is enough.
  std::string path;  ///< Where it is first named.
  bool is_pull_secret = false;

  bool names_the_same(const Reference& other) const { return to.identity() == other.to.identity() && key == other.key; }
};

/// What a workload's pod template names, each once, and a ServiceAccount's pull secrets. It leaves out what is
/// optional, and what Kubernetes itself provides.
std::vector<Reference> required_references(const Json& object);

/// The keys of a Secret or a ConfigMap.
Strings data_keys(const Json& object);

/// Whether a well-known controller makes `made` for this object, as cert-manager does for a Certificate.
bool controller_makes(const Json& object, const ObjectRef& made);

}  // namespace driftgate
