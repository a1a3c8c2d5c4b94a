#pragma once

#include <optional>
#include <string>

namespace driftgate::net {

struct Url {
  std::string scheme;
  std::string user;      ///< Decoded.
  std::string password;  ///< Decoded.
  std::string host;      ///< Lower case; an IPv6 address has no brackets.
  std::string port;      ///< The scheme's default where none is given.
  std::string text;      ///< The whole URL without user and password.

  bool same_origin(const Url& other) const {
    return scheme == other.scheme && host == other.host && port == other.port;
  }
};

std::optional<Url> parse_url(const std::string& text);
/// `reference` may be relative to `base`, as in a link.
std::optional<Url> resolve_url(const std::string& base, const std::string& reference);

}  // namespace driftgate::net
