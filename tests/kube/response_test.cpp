#include "kube/response.hpp"

#include "support/catch.hpp"
#include "support/server.hpp"

namespace driftgate::kube {

TEST_CASE("each answer of the server has one kind") {
  using enum ApiResponse::Kind;
  std::vector<std::pair<net::HttpResponse, ApiResponse::Kind>> rows = {
      {refusal_of(201, ""), kOk},
      {refusal_of(404, "no", "NotFound"), kNotFound},
      {refusal_of(409, "no"), kConflict},
      {refusal_of(422, "field is immutable"), kRefused},
      {refusal_of(403, "admission webhook denied the request"), kRefused},
      {refusal_of(500, "failed to create typed patch object"), kRefused},
      {refusal_of(403, R"(User "ana" cannot patch resource "pods")"), kNoRight},
      {refusal_of(400, "the webhook does not support dry run"), kUnjudged},
      {{.status = 403, .body = "a proxy's page"}, kUnjudged},
      {refusal_of(500, "failed calling webhook"), kWebhookDown},
      {{.status = 200, .body = "a portal's page"}, kFault}};
  for (const long status : {0, 401, 408, 429, 500, 503}) rows.emplace_back(refusal_of(status, "no"), kFault);
  for (const auto& [answer, kind] : rows) {
    CAPTURE(answer.status, answer.body);
    CHECK(read_response(answer, false, "").kind == kind);
  }
}

TEST_CASE("a denial names its verb") {
  CHECK(read_response(refusal_of(403, R"(User "ana" cannot patch resource "pods")"), false, "").denied_verb == "patch");
}

}  // namespace driftgate::kube
