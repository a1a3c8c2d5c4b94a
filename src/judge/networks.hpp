#pragma once

#include <optional>
#include <vector>

#include "model/snapshot.hpp"
#include "netpol/compare.hpp"

namespace driftgate {

/// Which version of an object a network is made of.
using VersionOf = const Json& (*)(const ReleaseObject&);

const Json& live_version(const ReleaseObject& object);
/// Live, where the upgrade could not be predicted.
const Json& after_version(const ReleaseObject& object);
const Json& rolled_back_version(const ReleaseObject& object);
const Json& unpatched_version(const ReleaseObject& object);

/// The release's policies in one version, and everyone else's as they are. Needs the Snapshot's surroundings.
std::vector<netpol::Policy> policies_of(const Snapshot& snapshot, VersionOf version);

/// What those mean. Port names resolve on the workloads as the upgrade leaves them in every version, so that a name
/// which follows its port to a new number is no change.
netpol::Network network_of(const Snapshot& snapshot, VersionOf version);

/// The known workloads with the release's in one version.
netpol::Facts workloads_of(const Snapshot& snapshot, VersionOf version, bool with_live_port_names = false);

/// The networks that several rules compare.
struct Networks {
  netpol::Network live;
  netpol::Network after;
};

/// Connections as a finding lists them.
std::vector<ConnectionChange> connection_changes(ConnectionChange::Kind kind, const netpol::Flows& flows,
                                                 const netpol::Network& network, const Snapshot& snapshot);
/// "a -> b TCP/80, c -> d TCP/81 and 2 more", of those of one kind.
std::string list_connections(const std::vector<ConnectionChange>& changes, ConnectionChange::Kind kind);

}  // namespace driftgate
