#pragma once

#include "model/object.hpp"

namespace driftgate::kube {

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
/// The same, with what is optional.
std::vector<Reference> all_references(const Json& object);

/// The keys of a Secret or a ConfigMap.
Strings data_keys(const Json& object);

/// The path of the pod's spec in a workload, with a dot at its end.
std::string pod_spec_prefix(const Json& workload);

/// A container of a workload.
struct PlacedContainer {
  const Json* spec;
  std::string name;
  std::string path;
};

std::vector<PlacedContainer> placed_containers(const Json& workload);

}  // namespace driftgate::kube
