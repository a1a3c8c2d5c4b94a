#include "adopt/guesses.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::adopt {

TEST_CASE("the first guess is the value that a person would try") {
  struct Row {
    const char* values;
    merge::Path path;
    const char* from;
    const char* to;
    const char* file;
  };
  const merge::Path args = merge::field_path({"args"});
  const merge::Path file = merge::field_path({"data", "config.ini"});
  for (const Row& row : std::vector<Row>{
           {"{server: {replicas: 1}, repoServer: {replicas: 1}}", merge::field_path({"spec", "replicas"}), "1", "3",
            "server: {replicas: 3}"},
           {"{resources: {}, sidecar: {resources: {}}}", merge::field_path({"resources", "limits", "memory"}), "null",
            "1Gi", "resources: {limits: {memory: 1Gi}}"},
           {"{image: {repository: a/b, tag: ''}}", merge::field_path({"image"}), "a/b:1", "a/b:2", "image: {tag: '2'}"},
           {"{extraArgs: [--mine], tolerations: []}", args, "[--x, --mine]", "[--x, --mine, --y]",
            "extraArgs: [--mine, --y]"},
           {"{logLevel: info, mode: info}", args, "[--log.level=info]", "[--log.level=debug]", "logLevel: debug"},
           {"{config: {db: {pool: 5}}}", file, R"("[db]\npool = 5\n")", R"("[db]\npool = 9\n")",
            "config: {db: {pool: 9}}"},
           {R"(config: "a\nflush {{ .x }}\nz\n")", file, R"("a\nflush 1\nz\n")", R"("a\nflush 1\nb 2\nz\n")",
            R"(config: "a\nflush {{ .x }}\nb 2\nz\n")"},
           {"{probe: {enabled: true}, x: true}", merge::field_path({"probe"}), "{port: 1}", "null",
            "probe: {enabled: false}"},
           {"{ttl: {enabled: false, seconds: 1}}", merge::field_path({"ttlSeconds"}), "null", "9",
            "ttl: {enabled: true, seconds: 9}"},
       }) {
    CAPTURE(row.values);
    const Json values = yaml(row.values);
    const auto guesses = guesses_for(views_of(row.path, yaml(row.from), yaml(row.to), {}), {"Deployment", {"server"}},
                                     slots_of(values, values, {}));
    REQUIRE_FALSE(guesses.empty());
    Json guessed = values;
    guesses.front().apply_to(guessed);
    CHECK(file_between(values, guessed) == yaml(row.file));
  }
}

}  // namespace driftgate::adopt
