#include "base/ip.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.hpp"

namespace driftgate::inline base {
namespace {

IpAddress masked(IpAddress address, int prefix) {
  for (uint8_t& byte : address.bytes) {
    byte &= static_cast<uint8_t>(0xFF00U >> static_cast<unsigned>(std::clamp(prefix, 0, 8)));
    prefix -= 8;
  }
  return address;
}

}  // namespace

bool Cidr::contains(const IpAddress& address) const { return masked(address, prefix) == first; }

std::optional<IpAddress> parse_ip(const std::string& text) {
  IpAddress address{.v6 = contains(text, ":")};
  if (inet_pton(address.v6 ? AF_INET6 : AF_INET, text.c_str(), address.bytes.data()) != 1) return std::nullopt;
  return address;
}

std::optional<Cidr> parse_cidr(const std::string& text) {
  const Strings parts = split(text, '/');
  if (parts.size() != 2 || !is_digits(parts[1])) return std::nullopt;
  const auto address = parse_ip(parts[0]);
  const auto prefix = parse_integer(parts[1]);
  if (!address || !prefix || *prefix > address->bits()) return std::nullopt;
  return Cidr{masked(*address, static_cast<int>(*prefix)), static_cast<int>(*prefix)};
}

std::string to_string(const IpAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(address.v6 ? AF_INET6 : AF_INET, address.bytes.data(), text.data(), text.size());
}

std::string to_string(const Cidr& cidr) { return to_string(cidr.first) + "/" + std::to_string(cidr.prefix); }

bool is_loopback(const IpAddress& address) { return address.v6 ? address == parse_ip("::1") : address.bytes[0] == 127; }

}  // namespace driftgate::inline base
