#pragma once

#include <map>
#include <string>
#include <vector>

#include "world/world.hpp"

namespace driftgate::world {

/// The same for two Entrances that take the same requests, whatever their class.
std::string key_of(const Entrance& entrance);

/// Where the routes of one namespace send a request.
class Router {
 public:
  explicit Router(const Objects& routes);

  /// The links that get the requests of this Entrance: of those that take them all, the most specific.
  std::vector<Link> links_for(const Entrance& entrance) const;

 private:
  std::multimap<std::string, Link> links_;  ///< By `key_of`.
};

}  // namespace driftgate::world
