#include "observe/refusal.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {
namespace {

ApiResponse answer(long status, const std::string& message, const char* causes = "[]") {
  return {.status = status, .body = {{"details", {{"causes", yaml(causes)}}}}, .message = message};
}

}  // namespace

TEST_CASE("only an answer that the real request would get is a refusal") {
  CHECK(is_refusal(answer(422, "field is immutable")));
  CHECK(is_refusal(answer(403, "admission webhook denied the request")));
  CHECK(is_refusal(answer(500, "failed to create typed patch object")));
  CHECK_FALSE(is_refusal(answer(403, R"(User "ana" cannot patch resource "pods")")));
  CHECK_FALSE(is_refusal(answer(400, "the webhook does not support dry run")));
  CHECK_FALSE(is_refusal({.status = 403, .message = "a proxy's page"}));
  for (const long status : {0, 200, 401, 408, 409, 429, 500, 503}) CHECK_FALSE(is_refusal(answer(status, "no")));
}

TEST_CASE("a refusal keeps the field and the reason, and drops the quoted value") {
  const Refusal refusal =
      read_refusal(answer(422, "", R"([{field: spec.a, message: 'Invalid value: {"b": "c\": }"}: immutable'}])"), {});
  CHECK(refusal.path == "spec.a");
  CHECK(refusal.reason == "spec.a: Invalid value: immutable");
}

TEST_CASE("a conflict names its field and its manager") {
  const std::vector<Conflict> conflicts = read_conflicts(answer(
      409, "",
      R"([{reason: Other}, {reason: FieldManagerConflict, field: .a, message: 'conflict with "ana" using v1'}])"));
  REQUIRE(conflicts.size() == 1);
  CHECK(conflicts[0].field == ".a");
  CHECK(conflicts[0].manager == "ana");
}

TEST_CASE("a refusal is excused only by what the same upgrade creates earlier") {
  std::vector<ReleaseObject> objects = {{.ref = {"v1", "Namespace", "", "new"}, .target = Json::object()},
                                        {.ref = {"v1", "Service", "new", "web"}, .target = Json::object()}};
  const ApiResponse missing = answer(404, R"(namespaces "new" not found)");
  CHECK(unseen_prerequisite(objects, 1, missing).value().name == "new");
  CHECK_FALSE(unseen_prerequisite(objects, 1, answer(404, R"(namespaces "other" not found)")));
  std::swap(objects[0], objects[1]);
  CHECK_FALSE(unseen_prerequisite(objects, 0, missing));
}

}  // namespace driftgate
