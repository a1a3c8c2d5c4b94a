#pragma once

#include <optional>
#include <string>
#include <vector>

#include "netpol/search.hpp"

// Whether particular pods or addresses may connect.
namespace driftgate::netpol {

/// Pods with exactly these labels, or addresses outside the cluster.
struct Endpoint {
  std::string namespace_name;
  Labels labels;
  std::optional<Cidr> addresses;
};

/// What the policies at one end say.
struct Ruling {
  bool allows_all = true;
  bool allows_some = true;
  Regions isolating;  ///< None where no policy selects the pod, and for an address.
  Regions granting;
};

struct Answer {
  Box box;
  Ruling egress;
  Ruling ingress;
  bool all_allowed = false;
  bool some_allowed = false;
  /// What had to be taken as not matching: port names that no known workload declares, and namespaces
  /// whose labels are not known.
  Strings assumptions;
};

Answer ask(const Network& network, const Endpoint& from, const Endpoint& to, const PortRange& ports);

/// Pods with exactly these labels, at one end.
Box exactly(End end, const std::string& namespace_name, const Labels& labels);

}  // namespace driftgate::netpol
