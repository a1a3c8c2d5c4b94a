#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace driftgate::inline base {

struct IpAddress {
  bool v6 = false;
  std::array<uint8_t, 16> bytes{};  ///< IPv4 uses the first four.

  int bits() const { return v6 ? 128 : 32; }
  auto operator<=>(const IpAddress&) const = default;
};

/// A range of addresses as Go reads one, since NO_PROXY and a NetworkPolicy must mean here what they mean there.
struct Cidr {
  IpAddress first;  ///< The bits past the prefix are zero.
  int prefix = 0;

  bool contains(const IpAddress& address) const;
  auto operator<=>(const Cidr&) const = default;
};

std::optional<IpAddress> parse_ip(const std::string& text);
std::optional<Cidr> parse_cidr(const std::string& text);
std::string to_string(const IpAddress& address);
std::string to_string(const Cidr& cidr);
bool is_loopback(const IpAddress& address);

}  // namespace driftgate::inline base
