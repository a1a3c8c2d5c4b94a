#pragma once

#include "model/scenario.hpp"
#include "netpol/policy.hpp"

namespace driftgate::traffic {

/// The far ends of the connections that a patch or the upgrade may change. Only policies there have a say in them.
struct Reach {
  bool is_everywhere = false;
  std::vector<netpol::Peer> peers;
};

/// Nothing where neither bears on connections.
std::optional<Reach> reach_of(const Scenario& scenario);

}  // namespace driftgate::traffic
