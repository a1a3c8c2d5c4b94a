#pragma once

#include <map>
#include <optional>
#include <set>

#include "judge/networks.hpp"
#include "netpol/keep.hpp"

namespace driftgate {

/// What an upgrade does to the connections that a patch opened or closed.
struct ConnectionFate {
  std::vector<ConnectionChange> lost;  ///< Cut, or opened again.
  std::vector<ConnectionChange> kept;  ///< Where none is lost: what the patch allows, or refuses.
  std::string undone_by;               ///< What else than the patched policy loses a connection, if that is known.
  bool by_rollback = false;
  bool lost_on_failure = false;  ///< Only if the upgrade fails and rolls back.
  std::set<std::string> unresolved_ports;
  netpol::Keep keep;
};

/// The patches to one NetworkPolicy's spec, or its deletion, as connections.
class PolicyPatch {
 public:
  PolicyPatch(const Snapshot& snapshot, const Networks& networks, const ReleaseObject& object);

  /// Whether the object is a policy in a namespace whose other policies are known. Else its text must decide.
  static bool applies_to(const Snapshot& snapshot, const ReleaseObject& object);

  /// They point into this object.
  const netpol::Intents& opened() const { return opened_; }
  const netpol::Intents& closed() const { return closed_; }

  ConnectionFate fate() const;

 private:
  std::vector<netpol::Region> unlikely_pods(const netpol::Network& later) const;
  bool note_relabelled_loss(ConnectionFate& fate) const;
  bool note_loss(const netpol::Network& later, ConnectionFate& fate) const;

  const Snapshot& snapshot_;
  const Networks& networks_;
  const ReleaseObject& object_;
  netpol::Network patched_;
  netpol::Network unpatched_;
  netpol::Intents opened_;
  netpol::Intents closed_;
};

using PolicyPatches = std::map<const ReleaseObject*, PolicyPatch>;

/// One for each policy whose spec is patched; none without `networks`.
PolicyPatches policy_patches(const Snapshot& snapshot, const std::optional<Networks>& networks);

}  // namespace driftgate
