#pragma once

#include <functional>
#include <optional>
#include <string>

#include "net/url.hpp"

namespace driftgate::net {

/// The proxy variables as Go reads them. libcurl reads them differently, and driftgate must take
/// the same route as the helm that it runs.
struct ProxySettings {
  std::string http;
  std::string https;
  std::string no_proxy;
};

ProxySettings proxy_settings(const std::function<std::string(const std::string&)>& variable);

/// The entry of a NO_PROXY list that covers this host and port; an exact one before a range.
std::optional<std::string> no_proxy_entry(const std::string& no_proxy, const std::string& host,
                                          const std::string& port);

/// The proxy's URL; empty for a direct connection.
std::string proxy_for(const ProxySettings& settings, const Url& url);

}  // namespace driftgate::net
