#pragma once

#include "model/object.hpp"
#include "netpol/facts.hpp"

namespace driftgate::kube {

/// The objects in a file as people have them: YAML or JSON, many documents, arrays, and lists whose items
/// may lack their kind. What is not an object is passed over.
std::vector<Json> objects_in_file(std::string_view text, const std::string& name);

/// What bears on connections among some objects.
struct NetworkObjects {
  std::vector<netpol::Policy> policies;
  netpol::Facts facts;
  Strings unmodelled;                     ///< Policies of other APIs, and pods on the host's network.
  std::vector<ObjectRef> other_policies;  ///< See is_other_policy. One without a name stands for some of its kind.
  Strings repeated;                       ///< The policies that stand more than once.

  /// Of two policies with the same name, the later wins. Throws for an invalid policy.
  void add(const Json& object, const std::string& default_namespace);

 private:
  std::map<std::string, size_t> policy_places_;
};

bool is_network_policy(const Json& object);

/// A policy of Cilium, Calico, Antrea or the admin kinds, or a set of addresses that those name. driftgate does not
/// understand them, and they may allow or refuse any connection of the pods that they can select.
bool is_other_policy(const ObjectRef& ref);

/// The part of a policy of any API that bears on connections; null for null.
Json policy_text(const Json& policy);

/// A policy of any API, with the namespace whose pods it can select: none if that is every namespace.
ObjectRef placed_policy(const Json& object, const std::string& default_namespace);

}  // namespace driftgate::kube
