#include "kube/client.hpp"

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace driftgate::kube {
namespace {

constexpr int kMostListRestarts = 2;

ApiRequest page_of(const ListRequest& list, const std::string& token = "") {
  return {.path = list.path + (contains(list.path, "?") ? "&" : "?") +
                  "limit=" + std::to_string(list.metadata_only ? 500 : list.page_size) +
                  (token.empty() ? "" : "&continue=" + url_encode(token)),
          .metadata_only = list.metadata_only};
}

/// The right that a write takes. A server-side apply may take `create` as well, which the server then names.
RbacAccess access_of(const ApiRequest& write, const std::string& denied_verb) {
  static const std::map<std::string, std::string> verbs = {{"POST", "create"}, {"PUT", "update"}};
  RbacAccess access{verbs.contains(write.method) ? verbs.at(write.method) : lowercase(write.method)};
  if (write.content_type == kApplyPatch && denied_verb == "create") access.verb = denied_verb;
  // /api/VERSION or /apis/GROUP/VERSION, then [/namespaces/NAMESPACE]/PLURAL[/NAME].
  const Strings parts = split(split(write.path, '?').front(), '/');
  const auto part = [&](size_t index) { return index < parts.size() ? url_decode(parts[index]) : ""; };
  size_t next = part(1) == "apis" ? 4 : 3;
  if (part(1) == "apis") access.group = part(2);
  if (part(next) == "namespaces") {
    access.namespace_name = part(next + 1);
    if (parts.size() > next + 2) next += 2;
  }
  access.resource = part(next);
  access.name = part(next + 1);
  return access;
}

}  // namespace

ApiClient::ApiClient(Connection connection, const Deadline& deadline, std::shared_ptr<ApiServer> server)
    : connection_(std::move(connection)),
      deadline_(deadline),
      server_(server ? std::move(server) : server_over_http(connection_.http)) {}

Time ApiClient::now() const {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now() + lead_->load());
}

std::vector<net::HttpResponse> ApiClient::exchange(const std::vector<ApiRequest>& requests) {
  std::vector<net::HttpResponse> answers = server_->exchange(connection_, requests, deadline_);
  if (const auto time = answers.empty() ? std::nullopt : parse_http_time(answers.back().headers["date"])) {
    *lead_ = std::chrono::ceil<std::chrono::milliseconds>(*time - std::chrono::system_clock::now());
  }
  return answers;
}

ApiClient ApiClient::sibling() const {
  ApiClient other(connection_, deadline_);
  other.lead_ = lead_;
  return other;
}

ApiClient ApiClient::acting_as(const std::string& user) const {
  ApiClient other = *this;
  other.connection_.impersonate(user);
  return other;
}

std::vector<ApiResponse> ApiClient::send_all(const std::vector<ApiRequest>& requests) {
  std::vector<ApiResponse> responses;
  for (net::HttpResponse& answer : exchange(requests)) {
    responses.push_back(read_response(std::move(answer), requests[responses.size()].unparsed, connection_.server));
  }
  review_refused_writes(requests, responses);
  return responses;
}

void ApiClient::review_refused_writes(const std::vector<ApiRequest>& requests, std::vector<ApiResponse>& responses) {
  std::vector<std::pair<ApiResponse*, RbacAccess>> refused;
  for (size_t i = 0; i < requests.size(); ++i) {
    ApiResponse& response = responses[i];
    // Who may write a role may yet not escalate with it, and no review shows that.
    const bool is_escalation = response.lacks_right() && response.denied_verb.empty();
    if (requests[i].method != "GET" && response.status == 403 && response.body.is_object() &&
        !response.is_from_policy && !is_escalation)
      refused.emplace_back(&response, access_of(requests[i], response.denied_verb));
  }
  if (refused.empty()) return;
  const auto reviews = exchange(mapped(refused, [](const auto& one) { return access_review(one.second); }));
  for (size_t i = 0; i < refused.size(); ++i) {
    const auto& [response, access] = refused[i];
    const Json allowed = at(parse_json_or_null(reviews[i].body), {"status", "allowed"});
    if (!reviews[i].ok() || !allowed.is_boolean()) continue;
    response->kind = allowed == true ? ApiResponse::Kind::kRefused : ApiResponse::Kind::kNoRight;
    response->denied_verb = allowed == true ? "" : access.verb;
  }
}

std::vector<ApiResponse> ApiClient::ask_all(const std::vector<ApiRequest>& requests) {
  std::vector<ApiResponse> responses = send_all(requests);
  for (size_t i = 0; i < responses.size(); ++i) {
    if (responses[i].kind == ApiResponse::Kind::kFault)
      throw responses[i].error("ask for " + split(requests[i].path, '?').front());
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
  std::vector<ApiRequest> first_pages = mapped(requests, [&](const ListRequest& request) { return page_of(request); });
  std::vector<std::optional<std::vector<Json>>> lists;
  // Only one page is parsed at a time.
  for (net::HttpResponse& answer : exchange(first_pages)) {
    const ListRequest& request = requests[lists.size()];
    std::vector<Json> items;
    const auto failure = read_pages(request, read_response(std::move(answer), false, connection_.server), items);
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

std::string ApiClient::whoami(bool must_know) {
  const ApiRequest request{.method = "POST",
                           .path = api_path("authentication.k8s.io/v1", "selfsubjectreviews", ""),
                           .body = Json{{"apiVersion", "authentication.k8s.io/v1"}, {"kind", "SelfSubjectReview"}}};
  const ApiResponse review = must_know ? ask_all({request}).front() : send(request);
  // Servers before 1.28 do not say.
  for (const std::string& name : {text_at(review.body, {"status", "userInfo", "username"}),
                                  connection_.impersonated_user, connection_.user_name, environment("USER")}) {
    if (!name.empty()) return name;
  }
  return "unknown";
}

ApiRequest access_review(const RbacAccess& access, const std::string& user) {
  Json spec;
  spec["resourceAttributes"] = {{"verb", access.verb},
                                {"group", access.group},
                                {"resource", access.resource},
                                {"namespace", access.namespace_name},
                                {"name", access.name}};
  if (!user.empty()) {
    spec["user"] = user;
    spec["groups"] = Strings{"system:authenticated", "system:serviceaccounts",
                             "system:serviceaccounts:" + account_of_user(user).namespace_name};
  }
  const std::string api_version = "authorization.k8s.io/v1";
  const std::string kind = user.empty() ? "SelfSubjectAccessReview" : "SubjectAccessReview";
  return {"POST", api_path(api_version, lowercase(kind) + "s", ""),
          Json{{"apiVersion", api_version}, {"kind", kind}, {"spec", std::move(spec)}}};
}

std::string api_path(const std::string& api_version, const std::string& plural, const std::string& namespace_name,
                     const std::string& name) {
  std::string path = (contains(api_version, "/") ? "/apis/" : "/api/") + api_version;
  if (!namespace_name.empty()) path += "/namespaces/" + url_encode(namespace_name);
  if (!plural.empty()) path += "/" + plural;
  return name.empty() ? path : path + "/" + url_encode(name);
}

}  // namespace driftgate::kube
