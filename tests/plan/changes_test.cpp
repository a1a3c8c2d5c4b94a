#include "plan/changes.hpp"

#include "support/case.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::plan {
namespace {

std::string diff_text(const Case& upgrade, const redact::Redactor& redactor = {}) {
  return join(changes_of(upgrade.scenario, redactor, true).value().at(0).diff_for_person, "\n");
}

}  // namespace

TEST_CASE("changes leave out hooks, and objects that differ only in the server's bookkeeping") {
  Case upgrade = Case().changes(object_of_kind("Widget", "same", "metadata: {generation: 1}, status: {a: 1}"),
                                object_of_kind("Widget", "same", "metadata: {generation: 2}"));
  upgrade.adds(object_of_kind("Widget", "new"))
      .changes(object_of_kind("Widget", "old"), nullptr)
      .changes(workload_with(""), workload_with("", "image: b"))
      .hooks(workload_with("", "", "Job"), "pre-upgrade");
  const auto told = [](const Change& change) {
    return to_string(change.kind) + " " + change.object.name + (change.restarts ? "!" : "");
  };
  CHECK(mapped(changes_of(upgrade.scenario, {}, false).value(), told) ==
        Strings{"create new", "delete old", "update deployment!"});
}

TEST_CASE("a diff follows a file line by line") {
  const auto file = [](const std::string& text) {
    return object_of_kind("ConfigMap", "c", "data: {file: " + to_text(text) + "}");
  };
  CHECK(contains(diff_text(Case().changes(file("a\nb\n"), file("a\nc\n"))), "   file: |\n     a\n-    b\n+    c\n"));
}

TEST_CASE("the diff for a log has typed values, and says only where free text changes") {
  const auto web = [](const std::string& word) {
    return workload_with("", "workingDir: " + word + "-dir, image: " + word);
  };
  const std::string text =
      join(changes_of(Case().changes(web("a"), web("b")).scenario, {}, true).value().at(0).diff, "\n");
  CHECK(contains(text, "image: b"));
  CHECK(contains(text, "workingDir: \"(redacted) (changed)\""));
  CHECK_FALSE(contains(text, "-dir"));
}

TEST_CASE("a diff says which keys of a Secret change, and shows no value") {
  const auto secret = [](const std::string& value) {
    return object_of_kind("Secret", "s", "data: {same: kept, note: " + value + "}");
  };
  const std::string text = diff_text(Case().changes(secret("before"), secret("later")));
  CHECK(contains(text, "+  note: \"(redacted) (changed)\"\n   same: \"(redacted)\""));
  CHECK_FALSE(contains_any(text, {"before", "later", "kept"}));
}

TEST_CASE("a diff does not show a Secret's annotations") {
  const Json secret = object_of_kind("Secret", "s", "metadata: {annotations: {copy: earlier-value}}");
  CHECK_FALSE(contains(diff_text(Case().changes(secret, nullptr)), "earlier-value"));
}

TEST_CASE("the user's hosts, address ranges, arguments and protocols are in a person's diff, and not in a log's") {
  const std::string spec =
      "{host: db.example.test, range: {cidr: 10.1.0.0/16}, args: [-port, --level=7b], tls: TLSv1.3, "
      "conf: 'proxy_pass http://webhook.lab/hooks', selector: {team: otters}}";
  redact::Redactor redactor;
  redactor.learn_overrides(yaml(replace_all(spec, "cidr", "allowed")));
  const Case upgrade = Case().adds(object_of_kind("Service", "s", "spec: " + spec));
  const Change change = changes_of(upgrade.scenario, redactor, true).value().at(0);
  for (const char* text : {"db.example.test", "10.1.0.0/16", "-port", "--level=7b", "TLSv1.3", "lab/hooks", "otters"}) {
    CHECK(contains(join(change.diff_for_person, "\n"), text));
    CHECK_FALSE(contains(join(change.diff, "\n"), text));
  }
}

}  // namespace driftgate::plan
