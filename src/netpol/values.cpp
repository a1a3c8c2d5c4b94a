#include "netpol/values.hpp"

#include <algorithm>

namespace driftgate::netpol {
namespace {

// An address is its family and 16 bytes, so the last of one family is followed by the first of the next.
constexpr char kIpv4Place = 1;
constexpr char kIpv6Place = 2;
constexpr char kNamespacePlace = 'n';
constexpr size_t kAddressBytes = 16;

std::string first_of_family(char family) { return family + std::string(kAddressBytes, '\0'); }

std::string encoded_address(const IpAddress& address) {
  return (address.v6 ? kIpv6Place : kIpv4Place) + std::string(address.bytes.begin(), address.bytes.end());
}

/// The start of the next range of the same size.
std::string after_range(const Cidr& cidr) {
  std::string bytes = encoded_address(cidr.first);
  unsigned carry = 1U << static_cast<unsigned>((8 - (cidr.prefix % 8)) % 8);
  for (int i = (cidr.prefix + 7) / 8; i >= 0; --i) {
    char& byte = bytes[static_cast<size_t>(i)];
    carry += static_cast<unsigned char>(byte);
    byte = static_cast<char>(carry & 0xFFU);
    carry >>= 8U;
  }
  return bytes;
}

/// The largest range that starts at `first` and stops at or before `end`.
Cidr largest_range(const std::string& first, const std::string& end) {
  Cidr cidr{.first = {.v6 = first[0] == kIpv6Place}};
  std::copy(first.begin() + 1, first.end(), cidr.first.bytes.begin());
  while (!cidr.contains(cidr.first) || after_range(cidr) > end) ++cidr.prefix;
  return cidr;
}

/// Single values end in a NUL, as ValueSet::only writes them.
NameSet names_after(char prefix, const ValueSet& set) {
  NameSet listed{.all_but = !set.is_bounded()};
  for (const std::string& edge : set.edges()) {
    if (edge.starts_with(prefix) && edge.ends_with('\0')) listed.names.push_back(edge.substr(1, edge.size() - 2));
  }
  return listed;
}

std::string encoded_port(Protocol protocol, int port) {
  const unsigned number = (static_cast<unsigned>(protocol) << 16U) + static_cast<unsigned>(port);
  return {static_cast<char>(number >> 16U), static_cast<char>((number >> 8U) & 0xFFU),
          static_cast<char>(number & 0xFFU)};
}

int decoded_port(const std::string& bytes) {
  int number = 0;
  for (const char byte : bytes) number = (number * 256) + static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

ValueSet label_absent() { return ValueSet::between("", "="); }
ValueSet label_present() { return ValueSet::from("="); }
ValueSet label_is(const std::string& value) { return ValueSet::only("=" + value); }
NameSet label_values(const ValueSet& set) { return names_after('=', set); }

ValueSet anywhere() { return ValueSet::from(first_of_family(kIpv4Place)); }
ValueSet any_namespace() { return ValueSet::from(first_of_family(kIpv6Place + 1)); }
ValueSet in_namespace(const std::string& name) { return ValueSet::only(kNamespacePlace + name); }
ValueSet in_range(const Cidr& cidr) { return ValueSet::between(encoded_address(cidr.first), after_range(cidr)); }
NameSet namespaces_in(const ValueSet& places) { return names_after(kNamespacePlace, places); }

std::vector<Cidr> ranges_in(const ValueSet& places) {
  const ValueSet addresses = places - any_namespace();
  const Strings& edges = addresses.edges();
  std::vector<Cidr> ranges;
  for (size_t i = 0; i + 1 < edges.size(); i += 2) {
    for (std::string first = edges[i]; first < edges[i + 1]; first = after_range(ranges.back())) {
      ranges.push_back(largest_range(first, edges[i + 1]));
    }
  }
  return ranges;
}

std::string to_string(Protocol protocol) {
  if (protocol == Protocol::kTcp) return "TCP";
  return protocol == Protocol::kUdp ? "UDP" : "SCTP";
}

std::optional<Protocol> parse_protocol(std::string_view name) {
  for (const Protocol protocol : {Protocol::kTcp, Protocol::kUdp, Protocol::kSctp}) {
    if (lowercase(name) == lowercase(to_string(protocol))) return protocol;
  }
  return std::nullopt;
}

std::string to_string(const PortRange& range) {
  const std::string protocol = to_string(range.protocol) + "/";
  if (range.first == 1 && range.last == kHighestPort) return protocol + "*";
  return protocol + std::to_string(range.first) + (range.last == range.first ? "" : "-" + std::to_string(range.last));
}

std::optional<PortRange> parse_port_range(const std::string& text) {
  Strings parts = split(text, '/');
  if (parts.size() == 1) parts.insert(parts.begin(), "TCP");
  if (parts.size() == 2 && !parse_protocol(parts[0])) std::swap(parts[0], parts[1]);  // 80/TCP, as kubectl prints it
  const auto protocol = parse_protocol(parts[0]);
  if (parts.size() != 2 || !protocol) return std::nullopt;
  if (parts[1] == "*") return PortRange{*protocol};
  const Strings numbers = split(parts[1], '-');
  const int64_t first = parse_integer(numbers.front()).value_or(0);
  const int64_t last = parse_integer(numbers.back()).value_or(0);
  if (numbers.size() > 2 || first < 1 || last < first || last > kHighestPort) return std::nullopt;
  return PortRange{*protocol, static_cast<int>(first), static_cast<int>(last)};
}

ValueSet any_port() {
  static const ValueSet all = on_ports({Protocol::kTcp}) | on_ports({Protocol::kUdp}) | on_ports({Protocol::kSctp});
  return all;
}

ValueSet on_ports(const PortRange& range) {
  return ValueSet::between(encoded_port(range.protocol, range.first), encoded_port(range.protocol, range.last + 1));
}

std::vector<PortRange> port_ranges_in(const ValueSet& ports) {
  // Port 0 is in no set, so no interval spans two protocols.
  std::vector<PortRange> ranges;
  const Strings& edges = ports.edges();
  for (size_t i = 0; i + 1 < edges.size(); i += 2) {
    const int first = decoded_port(edges[i]);
    ranges.push_back({static_cast<Protocol>(first / 65536), first % 65536, (decoded_port(edges[i + 1]) - 1) % 65536});
  }
  return ranges;
}

}  // namespace driftgate::netpol
