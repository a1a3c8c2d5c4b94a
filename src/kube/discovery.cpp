#include "kube/discovery.hpp"

namespace driftgate {

void Discovery::load(const std::set<std::string>& api_versions) {
  if (auto failure = try_to_load(api_versions)) throw std::move(*failure);
}

std::optional<Error> Discovery::try_to_load(const std::set<std::string>& api_versions) {
  std::unique_lock lock(known_->mutex);
  Strings missing;
  std::vector<ApiRequest> requests;
  for (const std::string& api_version : api_versions) {
    if (known_->resources.contains(api_version)) continue;
    missing.push_back(api_version);
    requests.push_back({.path = api_path(api_version, "", "")});
  }
  if (requests.empty()) return std::nullopt;
  // An aggregated API that hangs must not hold up the releases that do not use it.
  lock.unlock();
  const std::vector<ApiResponse> responses = api_.send_all(requests);
  lock.lock();
  std::optional<Error> failure;
  for (size_t i = 0; i < missing.size(); ++i) {
    if (!responses[i].ok() && responses[i].status != 404) {
      failure = responses[i].error("discover the API " + missing[i]);
      continue;
    }
    auto& kinds = known_->resources[missing[i]];
    for (const Json& resource : list_at(responses[i].body, {"resources"})) {
      const std::string plural = text_at(resource, {"name"});
      if (!contains(plural, "/")) kinds[text_at(resource, {"kind"})] = {plural, flag_at(resource, {"namespaced"})};
    }
  }
  return failure;
}

std::optional<Resource> Discovery::find(const std::string& api_version, const std::string& kind) {
  load({api_version});
  const std::scoped_lock lock(known_->mutex);
  const auto& kinds = known_->resources.at(api_version);
  const auto found = kinds.find(kind);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

std::string Discovery::server_version() {
  const std::scoped_lock lock(known_->mutex);
  if (known_->server_version.empty())
    known_->server_version = text_at(api_.get("/version", "the server's version"), {"gitVersion"});
  return known_->server_version;
}

}  // namespace driftgate
