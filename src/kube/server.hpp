#pragma once

#include "base/shared_json.hpp"
#include "kube/connection.hpp"

namespace driftgate::kube {

inline constexpr std::string_view kMergePatch = "application/merge-patch+json";
inline constexpr std::string_view kStrategicPatch = "application/strategic-merge-patch+json";
inline constexpr std::string_view kApplyPatch = "application/apply-patch+yaml";

struct ApiRequest {
  std::string method = "GET";
  std::string path;  ///< With its query.
  SharedJson body;
  std::string_view content_type = "application/json";
  bool metadata_only = false;  ///< For a list.
  bool unparsed = false;       ///< Leave a good answer in `text`.
};

/// The far side of an ApiClient. Tests put their own in the place of the one that speaks HTTP.
class ApiServer {
 public:
  virtual ~ApiServer() = default;

  /// Concurrently, as the user of `connection`. Throws only at the deadline.
  virtual std::vector<net::HttpResponse> exchange(const Connection& connection, const std::vector<ApiRequest>& requests,
                                                  const Deadline& deadline) = 0;
};

std::shared_ptr<ApiServer> server_over_http(const net::HttpOptions& options);

}  // namespace driftgate::kube
