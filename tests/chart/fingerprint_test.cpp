#include "chart/files.hpp"
#include "chart/ignore.hpp"
#include "support/catch.hpp"

namespace driftgate::chart {

TEST_CASE("a change counts as working, as documentation, or not at all") {
  const ChartFiles chart{{{"Chart.yaml", "{name: app, version: 1.0.0, appVersion: 2}"},
                          {"values.yaml", "a: examples/a.conf"},
                          {"templates/a.yaml", R"({{ .Files.Get "motd.md" }})"}}};
  const auto [path, text, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"Chart.yaml", "# Ours.\nappVersion: '2'\nversion: 1.0.1\nname: app\nkeywords: []\n", "same"},
      {"Chart.yaml", "name: app\rversion: 1.0.0\rappVersion: 2\r", "same"},
      {"Chart.lock", "generated: now", "same"},
      {"Chart.yaml", "{name: app, version: 1.0.0, appVersion: 3}", "working"},
      {"Chart.yaml", "{name: app, version: 1.0.0, appVersion: 2, description: New}", "inert"},
      {"values.yaml", "a: examples/a.conf # One.", "inert"},
      {"values.yaml", "a: 2", "working"},
      {"README.md", "x", "inert"},
      {"motd.md", "x", "working"},
      {"tests/a_test.yaml", "x", "inert"},
      {".github/workflows/ci.yaml", "x", "inert"},
      {"examples/a.conf", "x", "working"},
      {"templates/b.yaml", "kind: Pod\nmetadata:\n  annotations:\n    # helm.sh/hook: test\n", "working"},
      {"templates/b.yaml", "kind: Job\nmetadata:\n  annotations:\n    helm.sh/hook: {{ .Values.test }}\n", "working"},
      {"crds/a.yaml", "x", "working"},
      {"templates/NOTES.txt", "x", "inert"},
      {"templates/tests/a.yaml", "kind: Pod\nmetadata:\n  annotations:\n    \"helm.sh/hook\": test\n", "inert"},
      {"templates/tests/a.yaml", "kind: Pod\n", "working"},
  }));
  ChartFiles edited = chart;
  edited.by_path[path] = text;
  const ContentChange change = compare_content(content_of(chart), content_of(edited));
  CAPTURE(path, text);
  CHECK(change.working == (expected == "working" ? Strings{path} : Strings()));
  CHECK(change.inert == (expected == "inert" ? Strings{path} : Strings()));
}

TEST_CASE("a .helmignore is read as Helm reads it") {
  const IgnoreRules rules("# Notes\r\n*.bak\r\nbuild/\n/top.txt\nci/*.yaml\n");
  for (const char* path : {"a/b.bak", "top.txt", "ci/a.yaml", "templates/.swap"}) CHECK(rules.ignores(path, false));
  for (const char* path : {"build", "a/top.txt", "ci/a/b.yaml", "# Notes"}) CHECK_FALSE(rules.ignores(path, false));
  CHECK(rules.ignores("a/build", true));
  for (const char* pattern : {"**/a", "[a", "[]a]", "[a-]", "a\\"}) CHECK_THROWS(IgnoreRules(pattern));
}

TEST_CASE("a pattern of .helmignore is Go's, and not the shell's") {
  const auto [pattern, path, expected] = GENERATE(table<std::string, std::string, bool>({
      {"[!a].txt", "a.txt", true},
      {"[!a].txt", "b.txt", false},
      {"[^a].txt", "b.txt", true},
      {"[a-c].txt", "b.txt", true},
      {"[[:alpha:]].txt", "b.txt", false},
      {"?.txt", "é.txt", true},
      {"??.txt", "é.txt", false},
      {"\\*", "a", false},
      {"\\*", "*", true},
      {"a*b*c", "abbcbc", true},
      {"/a*c", "a/c", false},
      {"!*.yaml", "a.txt", true},
      {"!*.yaml", "a.yaml", false},
  }));
  CAPTURE(pattern, path);
  CHECK(IgnoreRules(pattern).ignores(path, false) == expected);
}

}  // namespace driftgate::chart
