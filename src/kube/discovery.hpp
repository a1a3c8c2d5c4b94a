#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "kube/client.hpp"

namespace driftgate {

struct Resource {
  std::string plural;
  bool namespaced = false;
};

/// What the server serves. It asks only about the API versions that are wanted, and each once, so an
/// unrelated broken API does no harm.
class Discovery {
 public:
  explicit Discovery(ApiClient& api) : api_(api) {}
  /// For another thread: asks through `api`, and shares what either learns with `other`.
  Discovery(ApiClient& api, const Discovery& other) : api_(api), known_(other.known_) {}

  /// Fetches these together. Throws where the server cannot say.
  void load(const std::set<std::string>& api_versions);
  /// The same, but it returns that failure.
  std::optional<Error> try_to_load(const std::set<std::string>& api_versions);
  /// Nothing where the kind is not served.
  std::optional<Resource> find(const std::string& api_version, const std::string& kind);

  /// "v1.34.3+k3s1"
  std::string server_version();

 private:
  struct Known {
    std::mutex mutex;
    std::map<std::string, std::map<std::string, Resource>> resources;
    std::string server_version;
  };

  ApiClient& api_;
  std::shared_ptr<Known> known_ = std::make_shared<Known>();
};

}  // namespace driftgate
