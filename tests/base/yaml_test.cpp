#include "base/yaml.hpp"

#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

TEST_CASE("YAML is read as Helm reads it, not as yaml-cpp would") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"[yes, on, n, Off, ~, null]", "[true,true,false,false,null,null]"},
      {R"(["true", '8080', "null", !!str 1])", R"(["true","8080","null","1"])"},
      {"[0o755, 0755, 1_000, 0x1F, 0b11, -3, 1e3, 2.0, 1.5]", "[493,493,1000,31,3,-3,1000,2,1.5]"},
      {"[1.2.3, 1000m, 10.0.0.0/8, 2026-01-02, e1]", R"(["1.2.3","1000m","10.0.0.0/8","2026-01-02","e1"])"},
      {"a: 1\na: 2\n", R"({"a":2})"},
      {"a: |\n  true\n", R"({"a":"true\n"})"},
      {"a: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}", R"({"a":{"p":1,"q":1},"b":{"p":1,"q":2}})"},
      {"<<: [{a: 1}, {a: 2, b: 2}]", R"({"a":1,"b":2})"},
      {"{a: 1, <<: {a: 2}}", R"({"a":2})"},
      {"'<<': 1", R"({"<<":1})"},
      {"80: a\r\non: b\r\n", R"({"80":"a","true":"b"})"},
      {R"("a\_b\Nc\xe9\u00e0à")", "\"a\u00a0b\u0085c\u00e9\u00e0\u00e0\""},
      {"a: 1 # caf\xE9", R"({"a":1})"},
      {"# nothing\n", "null"},
  };
  for (const auto& [text, json] : cases) CHECK(to_text(yaml(text)) == json);
}

TEST_CASE("YAML that yaml-cpp would accept or hang on is refused") {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"a: \"open\nb: 1\n", "a quote above is never closed"},
      {"a: 'open", "a quote above is never closed"},
      {"a: \"open\n  ", "a quote above is never closed"},
      {"a: &a [*a]", "test.yaml:1: an alias refers to the value that contains it"},
      {",", "test.yaml:1: unexpected character"},
      {"a: 1\nb: {{ .Values.b }}", "test.yaml:2: a key must be a plain value"},
      {"a: 1\nb: caf\xE9", "test.yaml:2: the text is not UTF-8"},
      {"a:\n\t- b: 1\n\t  c: 2\n", "is indented with a tab"},
      {"a:\u00a01\nb: 2\n", "(line 1 has a no-break space)"},
      {"```yaml\na: 1\n```\n", "(line 1 is a Markdown fence)"},
      {"<<: 1", "`<<` takes a map"},
      {std::string(300, '[') + std::string(300, ']'), "nested more than 200 levels"},
      {std::string("a\0b", 3), "is not a text file"},
      {"a: 1\n---\nb: 1\n", "has 2 YAML documents"},
  };
  for (const auto& row : cases) {
    const std::string cause = error_of([&] { yaml(row.first); }).cause();
    CAPTURE(row.first, cause);
    CHECK(contains(cause, row.second));
  }
}

TEST_CASE("an alias bomb is refused") {
  std::string text = "a0: &a0 " + std::string(4096, 'x') + "\n";
  for (int i = 1; i < 40; ++i) {
    text += replace_all(replace_all("aN: &aN [*aP, *aP]\n", "N", std::to_string(i)), "P", std::to_string(i - 1));
  }
  CHECK(contains(error_of([&] { yaml(text); }).cause(), "aliases expand to more than 16 MiB"));
}

TEST_CASE("anchors within anchors are refused before their copies fill the memory") {
  std::string text = "[" + join(Strings(20000, "x"), ",") + "]";
  for (int level = 0; level < 150; ++level) text = "[&a" + std::to_string(level) + " " + text + "]";
  CHECK(contains(error_of([&] { yaml(text); }).cause(), "anchors hold more than 16 MiB"));
}

TEST_CASE("empty YAML documents are left out") {
  CHECK(parse_yaml_documents("---\n# a\n---\na: 1\n---\n---\nb: 1\n", "test.yaml").size() == 2);
}

TEST_CASE("written YAML quotes strings that look like something else and escapes what YAML forbids") {
  CHECK(to_yaml(yaml("{a: ['true', '8080', web], b: {}}")) == "a:\n  - \"true\"\n  - \"8080\"\n  - web\nb: {}\n");
  CHECK(to_yaml("\x7f\xc2\x85\u2028\u00e9") == "\"\\u007f\\u0085\\u2028\u00e9\"\n");
}

TEST_CASE("written YAML reads back as the same value") {
  const Strings pieces = {"a",  "yes", "null", "~",  "0",  "1e3",    "0x",   "_",        ".",         "-",
                          ": ", " #",  "\n",   "\t", "\"", "'",      "\\",   "<<",       "*",         "&",
                          "{",  ",",   "---",  "",   " ",  "\u00e9", "\x7f", "\xc2\x85", "\U0001F600"};
  Dice dice(3);
  for (int i = 0; i < 500; ++i) {
    const Json value = dice.value(pieces, 3);
    REQUIRE(to_text(yaml(to_yaml(value))) == to_text(value));
  }
}

}  // namespace driftgate
