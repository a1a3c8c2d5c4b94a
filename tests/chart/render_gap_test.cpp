#include "chart/render_gap.hpp"

#include "helm/traits.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::chart {
namespace {

using GapFiles = std::map<std::string, std::string>;

/// The error, or "no error".
std::string gap_between(const std::string& upgraders, const std::string& rendering, GapFiles files,
                        const std::string& values = "{}") {
  files.emplace("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}");
  files.emplace("charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}");
  const HelmSpan theirs = upgraders == "latest" ? helm::any_helm() : helm::helm_span(upgraders).value();
  return error_of([&] { require_same_render(theirs, helm::helm_span(rendering).value(), {files}, yaml(values)); })
      .sentence();
}

GapFiles gap_template(const std::string& text, const std::string& defaults = "") {
  return {{"templates/a.yaml", text}, {"values.yaml", defaults}};
}

GapFiles gap_schema(const std::string& text) { return {{"charts/sub/values.schema.json", to_text(yaml(text))}}; }

}  // namespace

TEST_CASE("a row stops a render only across its release, and only for a chart that it applies to") {
  struct Row {
    std::string before;
    std::string since;
    GapFiles applies;
    GapFiles twin;
    std::string values = "{}";
  };
  const std::string prints = "{{ toYaml .Values.m }}";
  const std::string picks = "{{ .Values.m.k }}";
  const std::vector<Row> rows = {
      {"3.15.4", "3.16.0", gap_template("{{ . | sha512sum }}"), gap_template("sha512sum {{ . | sha256sum }}")},
      {"3.16.4", "3.17.0", gap_template("{{- (toYamlPretty .) }}"), gap_template("{{- /* }} toYamlPretty */}}")},
      {"3.16.4", "3.17.0", {{"charts/sub/templates/_a.tpl", "{{ fromToml . }}"}}, gap_template(R"({{ "fromToml" }})")},
      {"3.16.4", "3.17.0", gap_template("", "a: '{{ fromToml . }}'"), gap_template("", "# {{ fromToml . }}")},
      {"3.16.4", "3.17.0", gap_template("{{- else with .a }}"), gap_template("{{- else }}{{ with .a }}")},
      {"3.19.0", "4.0.0", gap_template("{{ mustToYaml . }}"), gap_template("{{ mustToJson . }}")},
      {"4.1.4", "4.2.0", gap_template("{{ mustToToml . }}"), gap_template("{{ toToml . }}")},
      {"3.19.0", "4.0.0", gap_template("{{ toJson .Chart }}"), gap_template("{{ toJson .Chart.Name }}")},
      {"3.18.6", "3.19.0", gap_template(R"({{ semverCompare ">=1.19-0 <1.40" . }})"),
       gap_template(R"({{ semverCompare ">= 1.19-0, < 1.40-0" . }})")},
      {"3.18.6", "3.19.0", {{"Chart.yaml", "kubeVersion: '>1-0 <2'"}}, {{"Chart.yaml", "kubeVersion: '>1-0'"}}},
      {"3.19.0", "4.0.0", {{"Chart.yaml", "apiVersion: v3"}}, {{"Chart.yaml", "apiVersion: v1"}}},
      {"3.17.2", "3.17.3", {{"big", std::string((5U << 20U) + 1, ' ')}}, {{"big", std::string(5U << 20U, ' ')}}},
      {"3.19.0", "4.0.0", gap_template("", "a: 1\n---\nb: 2"), gap_template("", "# a\n---\nb: 2\n---\n")},
      {"3.17.4", "3.18.0", gap_template("", "a: 1"), gap_template("", "a: b")},
      {"3.17.0", "3.17.1", {{"charts/sub/values.yaml", "k: v"}}, {{"charts/sub/values.yaml", "j: v"}}, "sub: {k: ~}"},
      {"3.19.4", "3.19.5", gap_template(prints, "m: {j: v}"), gap_template(prints, "m: {k: v}"), "m: {k: ~}"},
      {"4.1.2", "4.1.3", gap_template(prints, "m: {k: ~}"), gap_template(picks, "m: {k: ~}"), "m: {k: ~}"},
      {"4.1.4", "4.2.0", gap_template(prints, "m: {k: ~}"), gap_template(picks, "m: {k: ~}")},
      {"4.1.4", "4.2.0", gap_template("{{ with $.Values.m }}{{ toYaml . }}", "m: {k: ~}"),
       gap_template("{{ with $.Values.m }}{{ .k }}", "m: {k: ~}")},
      {"3.18.4", "3.18.5", gap_schema("properties: {a: {format: uri}}"), gap_schema("properties: {format: {}}")},
      {"3.18.4", "3.18.5", gap_schema("dependentRequired: {}"),
       gap_schema("{$schema: 'http://json-schema.org/draft-07/schema#', dependentRequired: {}}")},
      {"3.18.6", "3.18.5", gap_schema("$ref: https://example.test/a"), gap_schema("$ref: '#/a'")},
      {"3.19.0", "3.19.1", gap_schema("$ref: 'urn:a'"), gap_schema("$ref: '#/a'")},
      {"3.16.3", "3.16.4", gap_template("{{ .Capabilities.HelmVersion.Version }}"),
       gap_template(R"({{ semverCompare ">= 3.8" .Capabilities.HelmVersion.Version }})")},
  };
  for (const Row& row : rows) {
    CAPTURE(row.before, row.since, &row - rows.data());
    CHECK(contains(gap_between(row.before, row.since, row.applies, row.values), "--helm PATH"));
    CHECK(contains(gap_between(row.since, row.before, row.applies, row.values), "helm.image"));
    CHECK(gap_between(row.since, row.since, row.applies, row.values) == "no error");
    CHECK(gap_between(row.before, row.since, row.twin, row.values) == "no error");
  }
}

TEST_CASE("a floating tag stops only a chart that an open row applies to") {
  const GapFiles plain = gap_template("{{ .Values.a }} {{ toYaml .Values.m }}", "{a: 1, unset: ~, m: {k: v}}");
  for (const char* tag : {"3", "3.18", "4", "latest"}) CHECK(gap_between(tag, "3.16.4", plain) == "no error");

  const GapFiles pretty = gap_template("{{ toYamlPretty . }}");
  CHECK(gap_between("4", "3.19.0", pretty) == "no error");
  CHECK(
      gap_between("3", "3.19.0", pretty) ==
      "only Helm 3.17 or later has the functions toYamlPretty and fromToml, and templates/a.yaml depends on that; the "
      "upgrader's Helm is known only as 3, and Helm 3.19.0 renders here. Pin the upgrader's image to a full version, "
      "or annotate the CronJob with driftgate/helm-version. Supply the upgrader's Helm with --helm PATH, or in "
      "driftgate's CronJob with the chart value helm.image.");
}

}  // namespace driftgate::chart
