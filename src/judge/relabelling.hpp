#pragma once

#include <vector>

#include "judge/networks.hpp"

namespace driftgate {

/// A workload whose pods the upgrade gives other labels, of those that policies ask about.
struct Relabelling {
  const ReleaseObject* object = nullptr;
  netpol::Labels before;
  netpol::Labels after;
  netpol::Selector changed;  ///< The new values of those labels. In a flow, it stands for the workload.
};

std::vector<Relabelling> relabellings(const Snapshot& snapshot, const Networks& networks);

/// The connections that the workload loses, or gains, with itself at `end`, and the rest of them inside `within`.
netpol::Flows relabelled_flows(const Snapshot& snapshot, const Networks& networks, const Relabelling& workload,
                               netpol::End end, bool lost, netpol::Box within = {});

}  // namespace driftgate
