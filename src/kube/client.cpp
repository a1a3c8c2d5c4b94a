#include "kube/client.hpp"

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace driftgate {
namespace {

constexpr int kMostListRestarts = 2;

ApiResponse to_api_response(HttpResponse answer, bool unparsed, const std::string& server) {
  ApiResponse response{.status = answer.status};
  if (answer.status == 0) {
    response.message = "no answer from " + server + ": " + answer.failure;
  } else if (answer.ok() && unparsed) {
    response.text = std::move(answer.body);
  } else {
    response.body = parse_json_or_null(answer.body);
    response.message = text_at(response.body, {"message"});
    if (answer.ok() && !response.body.is_object()) response = {.message = "the answer from " + server + " is not JSON"};
    if (!answer.ok() && response.message.empty()) response.message = "HTTP status " + std::to_string(answer.status);
  }
  return response;
}

std::string cure_for(const ApiResponse& response) {
  if (contains(response.message, "TLS certificate")) return "Check the kubeconfig's certificate-authority and server.";
  if (response.status == 0) return "Check the address, the network and any proxy.";
  if (response.status == 401) return "The credentials were not accepted: sign in again, or renew the token.";
  if (response.status == 403) {
    return "Grant that right, or run as the upgrader's ServiceAccount (--as system:serviceaccount:NAMESPACE:NAME). A "
           "dry-run needs the same rights as the real write.";
  }
  return "Check the health of the API server and its webhooks, and try again.";
}

/// A page of whole pods takes about 10 MB once it is parsed.
ApiRequest page_of(const ListRequest& list, const std::string& token = "") {
  return {.path = list.path + (contains(list.path, "?") ? "&" : "?") +
                  (list.metadata_only ? "limit=500" : "limit=200") +
                  (token.empty() ? "" : "&continue=" + url_encode(token)),
          .metadata_only = list.metadata_only};
}

}  // namespace

bool ApiResponse::lacks_right() const {
  return status == 403 && contains_any(message, {"\" cannot ", "is attempting to grant RBAC permissions"});
}

bool ApiResponse::is_fault() const {
  // The server reports a field that is not in the schema, or a value that it cannot decode, as its own error.
  if (status == 500) {
    return !contains_any(message, {"failed to create typed", "failed to convert new object", "merge key",
                                   "$setElementOrder", "unrecognized type"});
  }
  return status == 0 || status == 401 || status == 408 || status == 429 || status > 500;
}

Error ApiResponse::error(const std::string& doing) const {
  const std::string code = status == 401 || status == 403 ? " (" + std::to_string(status) + ")" : "";
  return Error("cannot " + doing + ": " + message + code, cure_for(*this));
}

ApiClient::ApiClient(Connection connection, const Deadline& deadline)
    : connection_(std::move(connection)), deadline_(deadline), http_(connection_.http) {}

ApiClient ApiClient::acting_as(const std::string& user) const {
  ApiClient other = *this;
  other.connection_.impersonate(user);
  return other;
}

HttpRequest ApiClient::to_http(const ApiRequest& request) const {
  HttpRequest http{.method = request.method, .url = connection_.server + request.path};
  http.headers.emplace_back(request.metadata_only
                                ? "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
                                : "Accept: application/json");
  if (!request.body.is_null()) {
    http.body = to_text(request.body);
    http.headers.push_back("Content-Type: " + std::string(request.content_type));
  }
  if (!connection_.token.empty()) http.headers.push_back("Authorization: Bearer " + connection_.token);
  if (!connection_.impersonated_user.empty()) {
    http.headers.push_back("Impersonate-User: " + connection_.impersonated_user);
  }
  for (const std::string& group : connection_.impersonated_groups)
    http.headers.push_back("Impersonate-Group: " + group);
  if (!connection_.impersonated_uid.empty()) http.headers.push_back("Impersonate-Uid: " + connection_.impersonated_uid);
  for (const auto& [key, values] : map_at(connection_.impersonated_extra, {})) {
    for (const std::string& value : strings_at(values, {}))
      http.headers.push_back("Impersonate-Extra-" + url_encode(key) + ": " + value);
  }
  return http;
}

ApiResponse ApiClient::take_answer(const ApiRequest& request, HttpResponse answer) {
  ApiResponse response = to_api_response(std::move(answer), request.unparsed, connection_.server);
  // A dry-run's sender knows best what a dead admission webhook means: the upgrade may mend it before a hook runs.
  if (response.is_fault() && !*fault_ && !contains(response.message, "failed calling webhook"))
    *fault_ = response.error("ask for " + request.path.substr(0, request.path.find('?')));
  return response;
}

void ApiClient::ignoring_faults(const std::function<void()>& step) {
  std::optional<Error> earlier = take_fault();
  step();
  *fault_ = std::move(earlier);
}

std::vector<ApiResponse> ApiClient::send_all(const std::vector<ApiRequest>& requests) {
  std::vector<HttpRequest> outgoing;
  outgoing.reserve(requests.size());
  for (const ApiRequest& request : requests) outgoing.push_back(to_http(request));
  std::vector<ApiResponse> responses;
  for (HttpResponse& answer : http_.send_all(outgoing, deadline_)) {
    responses.push_back(take_answer(requests[responses.size()], std::move(answer)));
  }
  return responses;
}

ApiResponse ApiClient::send(const ApiRequest& request) { return std::move(send_all({request}).front()); }

Json ApiClient::get(const std::string& path, const std::string& what) {
  ApiResponse response = send({.path = path});
  if (response.not_found()) return nullptr;
  if (!response.ok()) throw response.error("read " + what);
  return std::move(response.body);
}

std::vector<Json> ApiClient::list(const ListRequest& request) {
  std::vector<Json> items;
  if (const auto failure = read_pages(request, send(page_of(request)), items)) {
    throw failure->error("list " + request.what);
  }
  return items;
}

std::vector<std::optional<std::vector<Json>>> ApiClient::list_if_allowed(const std::vector<ListRequest>& requests) {
  std::vector<HttpRequest> first_pages;
  first_pages.reserve(requests.size());
  for (const ListRequest& request : requests) first_pages.push_back(to_http(page_of(request)));
  std::vector<std::optional<std::vector<Json>>> lists;
  // Only one page is parsed at a time.
  for (HttpResponse& answer : http_.send_all(first_pages, deadline_)) {
    const ListRequest& request = requests[lists.size()];
    std::vector<Json> items;
    const auto failure = read_pages(request, take_answer(page_of(request), std::move(answer)), items);
    if (failure && !failure->lacks_right()) throw failure->error("list " + request.what);
    lists.push_back(failure ? std::nullopt : std::optional(std::move(items)));
  }
  return lists;
}

std::optional<ApiResponse> ApiClient::read_pages(const ListRequest& request, ApiResponse page,
                                                 std::vector<Json>& items) {
  for (int restarts = 0;;) {
    std::string token;
    if (page.status == 410 && restarts++ < kMostListRestarts) {
      items.clear();
    } else {
      if (!page.ok()) return page;
      const std::string kind = text_at(page.body, {"kind"});
      if (!kind.ends_with("List")) return ApiResponse{.message = "the answer is not a list"};
      for (Json& item : page.body["items"]) {
        item["apiVersion"] = text_at(page.body, {"apiVersion"});
        item["kind"] = kind.substr(0, kind.size() - 4);
        if (!request.filter || request.filter(item)) items.push_back(std::move(item));
      }
      token = text_at(page.body, {"metadata", "continue"});
      if (token.empty()) return std::nullopt;
    }
    page = {};
    page = send(page_of(request, token));
  }
}

std::string ApiClient::whoami() {
  const ApiResponse review =
      send({.method = "POST",
            .path = api_path("authentication.k8s.io/v1", "selfsubjectreviews", ""),
            .body = {{"apiVersion", "authentication.k8s.io/v1"}, {"kind", "SelfSubjectReview"}}});
  // Servers before 1.28 do not say.
  for (const std::string& name : {text_at(review.body, {"status", "userInfo", "username"}),
                                  connection_.impersonated_user, connection_.user_name, environment("USER")}) {
    if (!name.empty()) return name;
  }
  return "unknown";
}

std::string api_path(const std::string& api_version, const std::string& plural, const std::string& namespace_name,
                     const std::string& name) {
  std::string path = (contains(api_version, "/") ? "/apis/" : "/api/") + api_version;
  if (!namespace_name.empty()) path += "/namespaces/" + url_encode(namespace_name);
  if (!plural.empty()) path += "/" + plural;
  return name.empty() ? path : path + "/" + url_encode(name);
}

}  // namespace driftgate
