#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "base/json.hpp"

// Random policies over a small world, and their meaning by trying every connection in it. Shares no code with
// src/netpol. The world has a value for each that policies name, and one more for all that they do not.
namespace driftgate::brute {

constexpr int kAbsent = 0;
constexpr std::array<const char*, 4> kValues = {"", "x", "y", "other"};
constexpr std::array<const char*, 3> kNamespaces = {"a", "b", "other"};
constexpr std::array<const char*, 3> kProtocols = {"TCP", "UDP", "SCTP"};

struct Requirement {
  enum Key : uint8_t { kApp, kTier, kTeam, kName } key;
  enum Operator : uint8_t { kEquals, kIn, kNotIn, kExists, kDoesNotExist } operation;
  unsigned values;  ///< A bit for each of kValues; for a name, bit n + 1 is namespace n.
};
using Selector = std::vector<Requirement>;

struct Range {
  const char* text;
  unsigned addresses;  ///< A bit for each of kAddresses.
};
constexpr std::array<const char*, 7> kAddresses = {"0.0.0.0", "10.0.0.0", "10.1.0.0", "10.1.2.3",
                                                   "::",      "fd00::",   "fd00:1::"};
constexpr std::array<Range, 7> kRanges = {{{"0.0.0.0/0", 0x0F},
                                           {"10.0.0.0/8", 0x0E},
                                           {"10.1.0.0/16", 0x0C},
                                           {"10.1.2.3/32", 0x08},
                                           {"::/0", 0x70},
                                           {"fd00::/8", 0x60},
                                           {"fd00:1::/32", 0x40}}};

struct Peer {
  std::optional<Selector> pods;
  std::optional<Selector> namespaces;
  size_t range = 0;  ///< Where there is no selector.
  std::optional<size_t> except;
};

struct Port {
  int protocol = -1;  ///< Left out.
  int first = 0;      ///< Left out.
  int last = 0;
  bool named = false;
};

struct Rule {
  std::vector<Peer> peers;
  std::vector<Port> ports;
};

struct Policy {
  int place = 0;
  Selector pods;
  bool says_ingress = false;
  bool says_egress = false;
  std::vector<Rule> ingress;
  std::vector<Rule> egress;
};

struct Endpoint {
  int address = -1;
  int place = 0;
  int team = kAbsent;
  int app = kAbsent;
  int tier = kAbsent;
};

/// A bit for each protocol, number (80, 81, 82 or any other) and whether the destination calls it http.
using Ports = uint32_t;
constexpr Ports kAllPorts = 0xFFFFFF;
constexpr Ports port_bit(int protocol, int number, bool named) {
  return Ports{1} << ((protocol * 8) + ((number >= 80 && number <= 82 ? number - 80 : 3) * 2) + (named ? 1 : 0));
}

std::vector<Policy> random_policies(std::mt19937& random);
std::vector<Policy> mutated(std::vector<Policy> policies, std::mt19937& random);
Json as_object(const Policy& policy, size_t number);

std::vector<Endpoint> world(int team_of_a, int team_of_b);
/// By source and destination.
std::vector<std::vector<Ports>> allowed(const std::vector<Policy>& policies, const std::vector<Endpoint>& endpoints);

}  // namespace driftgate::brute
