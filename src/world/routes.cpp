#include "world/routes.hpp"

namespace driftgate::world {
namespace {

/// Without a pattern that takes any rest, and with no slash at its end: `/api`, `/api/*` and `/api(/|$)(.*)` are the
/// same.
std::string plain_part(const std::string& path) { return path.substr(0, path.find_last_not_of("/.*+?$|()") + 1); }

bool share_a_class(const Entrance& one, const Entrance& other) {
  return one.ingress_class.empty() || is_one_of(other.ingress_class, {"", one.ingress_class});
}

}  // namespace

std::string key_of(const Entrance& entrance) {
  return entrance.host + (entrance.is_exact ? " =" + entrance.path : " " + plain_part(entrance.path));
}

Router::Router(const Objects& routes) {
  for (const Json* route : routes) {
    for (const Link& link : links_of(*route, Relation::kRoutes)) links_.emplace(key_of(link.entrance), link);
  }
}

std::vector<Link> Router::links_for(const Entrance& entrance) const {
  const std::string& host = entrance.host;
  Strings paths;
  if (entrance.is_exact) paths.push_back("=" + entrance.path);
  for (std::string path = plain_part(entrance.path); !path.empty();
       path.erase(std::min(path.rfind('/'), path.size() - 1)))
    paths.push_back(path);
  paths.emplace_back();
  std::vector<Link> found;
  for (const std::string& taken : Strings{host, "*" + host.substr(std::min(host.find('.'), host.size())), "*", ""}) {
    for (const std::string& path : paths) {
      for (auto [entry, end] = links_.equal_range(taken + " " + path); entry != end; ++entry) {
        if (share_a_class(entry->second.entrance, entrance)) found.push_back(entry->second);
      }
      if (!found.empty()) return found;
    }
  }
  return found;
}

}  // namespace driftgate::world
