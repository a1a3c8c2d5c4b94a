#pragma once

#include <string>
#include <vector>

#include "netpol/compare.hpp"

namespace driftgate::netpol {

/// NetworkPolicies to add, and what no added policy can keep.
struct Keep {
  std::vector<Json> policies;
  Strings obstacles;

  bool is_complete() const { return !policies.empty() && obstacles.empty(); }
};

/// Policies under which `after` still allows `flows`. They allow nothing that `live` does not, and select
/// only pods that both networks isolate already. Their names start with `prefix` and follow their content.
Keep keep_flows(const Flows& flows, const Network& live, const Network& after, const std::string& prefix,
                const std::string& home, const Regions& impossible = {});

}  // namespace driftgate::netpol
