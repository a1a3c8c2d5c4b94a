#include "chart/index.hpp"

#include <memory>

#include "helm/traits.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::chart {
namespace {

std::vector<IndexEntry> entries_in(std::string text) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fmemopen(text.data(), text.size(), "r"), std::fclose);
  return read_index(file.get(), "app", "index.yaml", Deadline(std::chrono::minutes(1))).entries;
}

std::string chosen(const Strings& versions, const std::string& wanted, const std::string& helm = "3.16.4") {
  std::vector<IndexEntry> entries;
  for (const std::string& version : versions) entries.push_back({version});
  Strings best;
  for (const IndexEntry& entry : best_entries(entries, wanted, helm::helm_span(helm).value()))
    best.push_back(entry.version);
  return join(best, " ");
}

}  // namespace

TEST_CASE("an index is read in every form that Helm reads") {
  const std::string text = GENERATE(
      as<std::string>(),
      "{apiVersion: v1, entries: {app: [null, {name: app, version: 1.10, urls: [a/b], digest: AB}]}}",
      "{\n\t\"apiVersion\": \"v1\", \"entries\": {\"other\": [{\"description\": \"\\ud83d\\ude00\"}], \"app\": "
      "[{\"name\": \"app\", \"version\": \"1.1\", \"urls\": [\"a\\/b\"], \"digest\": \"sha256:ab\"}]}}",
      "apiVersion: v1\nentries:\n  other:\n  - {urls: &u [a/b], name: &n app}\n  app:\n"
      "  - {name: *n, version: '1.1', urls: *u, digest: ab}\n",
      "apiVersion: v1\nentries:\n  other: &all\n  - {name: app, version: 1.1, urls: [a/b], digest: ab}\n  app: *all\n",
      "APIVERSION: v1\nEntries:\n  app:\n  - {<<: [{Name: app}, {Version: 1.1}], URLS: [a/b, c], Digest: ab}\n");
  CAPTURE(text);
  CHECK(entries_in(text) == std::vector<IndexEntry>{{"1.1", "a/b", "ab"}});
}

TEST_CASE("a damaged index is refused with its cause") {
  const auto cause = [](const std::string& text) { return error_of([&] { entries_in(text); }).cause(); };
  CHECK(cause("<html>") == "index.yaml is not a readable chart index: it has no apiVersion");
  CHECK(contains(cause("apiVersion: v1\nentries:\n  app: [\n"), "line 4"));
  CHECK(contains(cause("entries: &a {app: *a}"), "has no anchor"));
  CHECK(contains(cause(std::string(500, '[')), "nested"));
}

TEST_CASE("the best entry is the newest that fits, with those that tie") {
  CHECK(chosen({"1.9.0", "1.10.0", "2.0.0-rc.1"}, "") == "1.10.0");
  CHECK(chosen({"5.0.0+a", "4.0.0", "5.0.0+b", "5.0.0+a"}, "") == "5.0.0+a 5.0.0+b");
  CHECK(chosen({"5.0.0+a", "5.0.0+b"}, "5.0.0+b") == "5.0.0+b");
  CHECK(chosen({"1.2", "1.2.5"}, "1.2") == "1.2");
  CHECK(chosen({"1.0.0"}, "^2").empty());
  CHECK(chosen({"1.1.0", "1.2.0-rc"}, ">=1.0.0-0 <2") == "1.1.0");
  CHECK(chosen({"1.1.0", "1.2.0-rc"}, ">=1.0.0-0 <2", "3.19.0") == "1.2.0-rc");
}

}  // namespace driftgate::chart
