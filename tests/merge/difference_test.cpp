#include "merge/difference.hpp"

#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::merge {
namespace {

std::string differing_paths(const char* from, const char* to) {
  Strings paths;
  for (const Difference& found : object_differences(yaml(from), yaml(to), workload_schema())) {
    paths.push_back(to_string(found.path));
  }
  return join(paths, " ");
}

}  // namespace

TEST_CASE("differences go into maps and keyed lists, and stop at atomic lists") {
  CHECK(differing_paths("env: [{name: A, value: a}]", "env: [{name: B}, {name: A, value: b}]") ==
        "env[name=A].value env[name=B]");
  CHECK(differing_paths("args: [a, b]", "args: [a, c]") == "args");
  CHECK(differing_paths("{}", "{data: {a.conf: a}, probe: {port: 1}}") == R"(data["a.conf"] probe)");
  CHECK(differing_paths("ports: [{port: 1}]", "ports: [{port: 1, name: a}]") == "ports[port=1,protocol=TCP].name");
}

TEST_CASE("status, bookkeeping and an empty list against none are no difference") {
  CHECK(differing_paths("{args: [], metadata: {uid: a}}", "{status: {a: 1}, metadata: {uid: b}}").empty());
}

TEST_CASE("every difference's path leads to its two values") {
  Dice dice(6);
  for (int i = 0; i < 300; ++i) {
    const Json from = dice.map({"a", "b"}, 3);
    const Json to = dice.map({"a", "b"}, 3);
    for (const Difference& found : differences(from, to, {})) {
      REQUIRE(value_at(from, found.path) == found.from);
      REQUIRE(value_at(to, found.path) == found.to);
    }
  }
}

TEST_CASE("a server's field overlaps a path only at a whole step") {
  const Path path = field_path({"env"}) + Step{.key = yaml("name: A")};
  CHECK(overlaps_server_field(path, ".env"));
  CHECK(overlaps_server_field(path, R"(.env[name="A"].value)"));
  CHECK_FALSE(overlaps_server_field(path, R"(.env[name="AB"])"));
  CHECK_FALSE(overlaps_server_field(field_path({"env"}), ".envFrom"));
}

}  // namespace driftgate::merge
