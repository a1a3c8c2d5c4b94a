#pragma once

#include "netpol/facts.hpp"

namespace driftgate {

/// The objects in a file as people have them: YAML or JSON, many documents, arrays, and lists whose items
/// may lack their kind. What is not an object is passed over.
std::vector<Json> objects_in_file(std::string_view text, const std::string& name);

/// What bears on connections among some objects.
struct NetworkObjects {
  std::vector<netpol::Policy> policies;
  netpol::Facts facts;
  Strings unmodelled;  ///< Policies of other APIs, and pods on the host's network.
  Strings repeated;    ///< The policies that stand more than once.

  /// Of two policies with the same name, the later wins. Throws for an invalid policy.
  void add(const Json& object, const std::string& default_namespace);

 private:
  std::map<std::string, size_t> policy_places_;
};

bool is_network_policy(const Json& object);

}  // namespace driftgate
