#include "adopt/edits.hpp"

#include "adopt/kustomize.hpp"
#include "adopt/slots.hpp"
#include "support/catch.hpp"
#include "support/schemas.hpp"

namespace driftgate::adopt {

TEST_CASE("an edit is carried over to a later version of its value") {
  for (const auto& [from, edited, later, wanted] : std::vector<std::array<const char*, 4>>{
           {"1", "2", "3", "2"},
           {"[a]", "[a, b]", "[z, a]", "[z, a, b]"},
           {"[a]", "[a, b]", "[a, b, c]", "[a, b, c]"},
           {"[a, b]", "[a]", "[b, a, c]", "[a, c]"},
           {"[--p=1, x]", "[--p=2, x]", "[--p=3, x, z]", "[--p=2, x, z]"},
           {"[{p: 1, d: x}]", "[{p: 2, d: x}]", "[{p: 1}]", "[{p: 2, d: x}]"},
           {"{a: 1, b: 1}", "{a: 2}", "{a: 1, b: 1, c: 1}", "{a: 2, c: 1}"},
           {R"("a\nb: 1\n")", R"("a\nb: 2\n")", R"("z\na\nb: 1\n")", R"("z\na\nb: 2\n")"},
       }) {
    CAPTURE(from, edited, later);
    CHECK(with_edit(yaml(later), yaml(from), yaml(edited), {}) == yaml(wanted));
  }
}

TEST_CASE("an image is taken apart") {
  for (const auto& [reference, parts] : std::vector<std::pair<const char*, Strings>>{
           {"redis", {"", "redis", "", ""}},
           {"team/web:1.0", {"", "team/web", "1.0", ""}},
           {"localhost:5000/web", {"localhost:5000", "web", "", ""}},
           {"r.example/a/b:1@sha256:ff", {"r.example", "a/b", "1", "sha256:ff"}},
       }) {
    const Image image = parse_image(reference);
    CHECK(Strings{image.registry, image.path, image.tag, image.digest} == parts);
  }
}

TEST_CASE("taking a wrong value away is no step towards the right one") {
  const auto from = [](const char* value) { return distance_to(yaml("r.example/b:2"), yaml(value), "image"); };
  CHECK(from("r.example/a:2").is_nearer_than(from("r.example/a:1")));
  CHECK_FALSE(from("null").is_nearer_than(from("r.example/a:1")));
}

TEST_CASE("a name is split into the words that say something") {
  CHECK(words_in_name("extraEnvVars") == Strings{"env"});
  CHECK(words_in_name("HTTPProxy_max-idle.Conns") == Strings{"http", "proxy", "max", "idle", "conn"});
}

TEST_CASE("a values file has only what changes, and null for what goes") {
  CHECK(file_between(yaml("{a: {b: 1, c: 1}, d: [1], e: 1}"), yaml("{a: {b: 1}, d: [1, 2], e: 1}")) ==
        yaml("{a: {c: null}, d: [1, 2]}"));
}

TEST_CASE("the operations of a JSON patch turn any list into any other") {
  Dice dice(17);
  const auto list = [&] {
    Json made = Json::array();
    while (dice.below(5) > 0) made.push_back(dice.below(4));
    return made;
  };
  const merge::Path path =
      merge::field_path({"env"}) + merge::Step{.key = {{"name", "A"}}} + merge::Step{.field = "a/b"};
  for (int round = 0; round < 500; ++round) {
    const Json before = {{"env", {{{"name", "B"}}, {{"name", "A"}, {"a/b", list()}}}}};
    const Json wanted = list();
    Json object = before;
    const Json operations = operations_for(object, path, wanted);
    REQUIRE(merge::value_at(before.patch(operations), path) == wanted);
  }
}

}  // namespace driftgate::adopt
