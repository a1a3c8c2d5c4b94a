#include "net/proxy.hpp"

#include <algorithm>

#include "base/ip.hpp"
#include "base/text.hpp"

namespace driftgate::net {
namespace {

/// By hand, because it must match Go's httpproxy package: libcurl ignores an entry's port, and its leading dot.
bool entry_covers(const std::string& entry, const std::string& host, const std::string& port) {
  if (entry == "*") return true;
  std::string name = entry;
  const size_t colon = entry.rfind(':');
  const bool bracketed = entry.starts_with('[') && contains(entry, "]:");
  if (bracketed || std::ranges::count(entry, ':') == 1) {
    name = bracketed ? entry.substr(1, colon - 2) : entry.substr(0, colon);
    if (colon + 1 < entry.size() && entry.substr(colon + 1) != port) return false;
  }
  const auto address = parse_ip(host);
  if (address || parse_ip(name)) return address == parse_ip(name);
  if (name.empty()) return false;
  if (name.starts_with("*.")) name.erase(0, 1);
  return name.starts_with('.') ? host.ends_with(name) : host == name || host.ends_with("." + name);
}

}  // namespace

ProxySettings proxy_settings(const std::function<std::string(const std::string&)>& variable) {
  const auto either_case = [&](const std::string& name) {
    const std::string upper = variable(name);
    return upper.empty() ? variable(lowercase(name)) : upper;
  };
  return {either_case("HTTP_PROXY"), either_case("HTTPS_PROXY"), either_case("NO_PROXY")};
}

std::optional<std::string> no_proxy_entry(const std::string& no_proxy, const std::string& host,
                                          const std::string& port) {
  const auto address = parse_ip(host);
  std::optional<std::string> range;
  for (const std::string& piece : split(no_proxy, ',')) {
    std::string entry = lowercase(trim(piece));
    if (const auto cidr = parse_cidr(entry)) {
      if (address && cidr->contains(*address)) range = entry;
    } else if (entry_covers(entry, lowercase(host), port)) {
      return entry;
    }
  }
  return range;
}

std::string proxy_for(const ProxySettings& settings, const Url& url) {
  const std::string& proxy = url.scheme == "https" ? settings.https : settings.http;
  const auto address = parse_ip(url.host);
  if (proxy.empty() || url.host == "localhost" || (address && is_loopback(*address))) return "";
  if (no_proxy_entry(settings.no_proxy, url.host, url.port)) return "";
  return contains(proxy, "://") ? proxy : "http://" + proxy;
}

}  // namespace driftgate::net
