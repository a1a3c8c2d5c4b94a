#pragma once

#include <list>

#include "rules/check.hpp"

namespace driftgate::checks::network {

/// A remembered connection, in the terms of a Scenario's networks.
class FixedConnection {
 public:
  FixedConnection(Fix remembered, const traffic::Networks& networks);
  FixedConnection(const FixedConnection&) = delete;

  /// Whether live allows any of it.
  bool is_open() const;
  /// Whether live allows all of it, at the patched end.
  bool is_wide_open() const;

  /// None for an end that has addresses outside the cluster.
  std::vector<const netpol::Workload*> workloads_at(const netpol::Facts& facts, netpol::End end) const;

  /// Pods that come and go, such as those of Jobs, may be absent at any time. So an end is gone only where workloads
  /// were known, and `facts` are seen to have none there within `box`.
  bool has_lost_an_end(const netpol::Facts& facts, const netpol::Box& box = {}) const;

  Fix fix;
  netpol::Intents intents;  ///< They point into this object.

 private:
  std::vector<netpol::Policy> policies_for(const Json& flow) const;
  netpol::Network exceptions() const;
  /// Notes in the Fix at which ends there are workloads that last.
  void note_inhabitants();

  const traffic::Networks& networks_;
  netpol::Network allowing_;
  netpol::Network excepted_;
};

/// Whether the remembered connections need the Scenario's networks, even if it changes no policy.
bool fixes_are_at_stake(const Scenario& scenario, const std::vector<Fix>& fixes);

/// Decides what the next run is to remember. Returns the connections that were patches, and need none now.
std::list<FixedConnection> follow_fixes(const rules::Context& context, const traffic::Networks& networks,
                                        rules::Outcome& outcome);

/// Holds for each that the upgrade would cut, and returns what those are about. Warns of each that is cut already.
netpol::Intents judge_fixes(const traffic::Networks& networks, const std::list<FixedConnection>& fixes,
                            Drafts& findings);

}  // namespace driftgate::checks::network
