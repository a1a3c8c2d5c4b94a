#include "kube/server.hpp"

#include <mutex>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/log.hpp"

namespace driftgate::kube {
namespace {

net::HttpRequest to_http(const Connection& connection, const std::string& token, const ApiRequest& request) {
  net::HttpRequest http{.method = request.method, .url = connection.server + request.path};
  http.headers.emplace_back(request.metadata_only
                                ? "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
                                : "Accept: application/json");
  if (!request.body.is_null()) {
    http.body = to_text(request.body);
    http.headers.push_back("Content-Type: " + std::string(request.content_type));
  }
  if (!token.empty()) http.headers.push_back("Authorization: Bearer " + token);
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
    std::vector<net::HttpResponse> answers = send(connection, requests, deadline);
    std::vector<size_t> refused;
    for (size_t i = 0; i < answers.size(); ++i) {
      if (answers[i].status == 401) refused.push_back(i);
    }
    if (refused.empty() || !renew(connection, deadline)) return answers;
    std::vector<net::HttpResponse> again =
        send(connection, mapped(refused, [&](size_t index) { return requests[index]; }), deadline);
    for (size_t i = 0; i < refused.size(); ++i) answers[refused[i]] = std::move(again[i]);
    return answers;
  }

 private:
  /// Credentials may expire during a run. Whether there are other ones to try.
  bool renew(const Connection& connection, const Deadline& deadline) {
    // A plugin may ask a person to sign in, which must not happen for each thread at once.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    const Connection refused = renewed_.value_or(connection);
    try {
      renewed_ = with_fresh_credentials(connection, deadline);
    } catch (const Error& error) {
      log_progress(error.cause());
      return false;
    }
    if (renewed_->http.client_certificate_pem == refused.http.client_certificate_pem)
      return renewed_->token != refused.token;
    http_ = net::HttpClient(renewed_->http);
    return true;
  }

  std::vector<net::HttpResponse> send(const Connection& connection, const std::vector<ApiRequest>& requests,
                                      const Deadline& deadline) {
    const std::string& token = renewed_ ? renewed_->token : connection.token;
    std::vector<net::HttpRequest> outgoing =
        mapped(requests, [&](const ApiRequest& request) { return to_http(connection, token, request); });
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

  net::HttpClient http_;
  std::optional<Connection> renewed_;  ///< Has the credentials to use in place of those of the sign-in.
};

}  // namespace

std::shared_ptr<ApiServer> server_over_http(const net::HttpOptions& options) {
  return std::make_shared<HttpApiServer>(options);
}

}  // namespace driftgate::kube
