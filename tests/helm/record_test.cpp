#include "helm/record.hpp"

#include "base/encoding.hpp"
#include "model/object.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::helm {
namespace {

Json holder_of(const std::string& kind, const std::string& content) {
  const std::string once = base64_encode(content);
  return {{"kind", kind},
          {"metadata", {{"name", "web.v7"}}},
          {"data", {{"release", kind == "Secret" ? base64_encode(once) : once}}}};
}

Json stored_release() {
  return yaml(R"(
version: 7
info: {status: pending-upgrade}
chart: {metadata: {name: web, version: 1.2.3}}
manifest: "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: web}}]}"
hooks: [{manifest: "{apiVersion: v1, kind: Pod, metadata: {}}", events: [pre-upgrade], last_run: {phase: Succeeded}}]
)");
}

}  // namespace

TEST_CASE("a release record is read from a Secret or a ConfigMap") {
  for (const char* kind : {"Secret", "ConfigMap"}) {
    const Record record = decode_record(holder_of(kind, to_text(stored_release())));
    CHECK(record.revision == 7);
    CHECK(record.is_pending());
    CHECK(record.chart_version() == "1.2.3");
    CHECK(reference_to(record.manifest.objects.at(0)).kind == "Service");
    CHECK(record.manifest.hooks.at(0).has_run);
  }
}

TEST_CASE("a record's apply method tells which Helm wrote it") {
  Json release = stored_release();
  CHECK(read_record(release).helm_major == 3);
  release["apply_method"] = "ssa";
  CHECK(read_record(release).helm_major == 4);
  CHECK(read_record(release).apply == ApplyMethod::kServerSide);
}

TEST_CASE("a damaged record is named, and its content is not quoted") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\x1f\x8bxx", "its gzip data is damaged or cut off"},
      {"hunter2", "its content is not valid JSON (at byte 1)"},
      {std::string(201, '['), "its content is nested more than 200 levels deep"},
      {"[]", "it lacks a revision, a status or a chart"},
  };
  for (const auto& row : cases) {
    CHECK(error_of([&] { decode_record(holder_of("Secret", row.first)); }).cause() ==
          "the release record in Secret web.v7 is damaged: " + row.second);
  }
}

TEST_CASE("hooks are told from other objects in the output of helm template") {
  const Manifest manifest = read_template_output(R"(
{apiVersion: v1, kind: Service, metadata: {name: a}}
---
apiVersion: v1
kind: Pod
metadata: {annotations: {helm.sh/hook: "pre-install, Post-Upgrade", helm.sh/hook-delete-policy: hook-failed}}
)");
  CHECK(manifest.objects.size() == 1);
  CHECK(manifest.hooks.at(0).runs_on_upgrade());
  CHECK_FALSE(manifest.hooks.at(0).replaces());
}

}  // namespace driftgate::helm
