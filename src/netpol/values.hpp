#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ip.hpp"
#include "netpol/value_set.hpp"

// How labels, places and ports are written as ValueSets, and read back.
namespace driftgate::netpol {

/// Names as a selector can have them: these, or all but these.
struct NameSet {
  bool all_but = false;
  Strings names;
};

// The values of one label, or its absence. A port's name is written the same way.
ValueSet label_absent();
ValueSet label_present();
ValueSet label_is(const std::string& value);
NameSet label_values(const ValueSet& set);

// A place is a namespace, or an address outside the cluster.
ValueSet anywhere();
ValueSet any_namespace();
ValueSet in_namespace(const std::string& name);
ValueSet in_range(const Cidr& cidr);
NameSet namespaces_in(const ValueSet& places);
/// The fewest ranges that are exactly the addresses among `places`.
std::vector<Cidr> ranges_in(const ValueSet& places);

enum class Protocol : uint8_t { kTcp, kUdp, kSctp };
inline constexpr int kHighestPort = 65535;

struct PortRange {
  Protocol protocol = Protocol::kTcp;
  int first = 1;
  int last = kHighestPort;

  auto operator<=>(const PortRange&) const = default;
};

std::string to_string(Protocol protocol);
std::optional<Protocol> parse_protocol(std::string_view name);
/// "TCP/80", "UDP/1000-2000", "SCTP/*".
std::string to_string(const PortRange& range);
/// The same, in any case; a bare number is TCP.
std::optional<PortRange> parse_port_range(const std::string& text);

ValueSet any_port();
ValueSet on_ports(const PortRange& range);
std::vector<PortRange> port_ranges_in(const ValueSet& ports);

}  // namespace driftgate::netpol
