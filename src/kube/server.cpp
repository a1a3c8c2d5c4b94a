#include "kube/server.hpp"

#include "base/encoding.hpp"
#include "base/log.hpp"

namespace driftgate::kube {
namespace {

net::HttpRequest to_http(const Connection& connection, const ApiRequest& request) {
  net::HttpRequest http{.method = request.method, .url = connection.server + request.path};
  http.headers.emplace_back(request.metadata_only
                                ? "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
                                : "Accept: application/json");
  if (!request.body.is_null()) {
    http.body = to_text(request.body);
    http.headers.push_back("Content-Type: " + std::string(request.content_type));
  }
  if (!connection.token.empty()) http.headers.push_back("Authorization: Bearer " + connection.token);
  if (!connection.impersonated_user.empty()) {
    http.headers.push_back("Impersonate-User: " + connection.impersonated_user);
  }
  for (const std::string& group : connection.impersonated_groups) http.headers.push_back("Impersonate-Group: " + group);
  if (!connection.impersonated_uid.empty()) http.headers.push_back("Impersonate-Uid: " + connection.impersonated_uid);
  for (const auto& [key, values] : map_at(connection.impersonated_extra, {})) {
    for (const std::string& value : strings_at(values, {}))
      http.headers.push_back("Impersonate-Extra-" + url_encode(key) + ": " + value);
  }
  return http;
}

class HttpApiServer : public ApiServer {
 public:
  explicit HttpApiServer(const net::HttpOptions& options) : http_(options) {}

  std::vector<net::HttpResponse> exchange(const Connection& connection, const std::vector<ApiRequest>& requests,
                                          const Deadline& deadline) override {
    std::vector<net::HttpRequest> outgoing =
        mapped(requests, [&](const ApiRequest& request) { return to_http(connection, request); });
    std::vector<net::HttpResponse> answers;
    {
      const MutedDebugLog muted;
      answers = http_.send_all(outgoing, deadline);
    }
    // The HTTP client logs no path, since it may have a token in it. These have only names.
    for (size_t i = 0; i < answers.size(); ++i) {
      log_debug(outgoing[i].method + " " + split(requests[i].path, '?').front() + ": " +
                (answers[i].status == 0 ? answers[i].failure : std::to_string(answers[i].status)));
    }
    return answers;
  }

 private:
  net::HttpClient http_;
};

}  // namespace

std::shared_ptr<ApiServer> server_over_http(const net::HttpOptions& options) {
  return std::make_shared<HttpApiServer>(options);
}

}  // namespace driftgate::kube
