#include "support/case.hpp"

#include "base/encoding.hpp"
#include "chart/defaults.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate {

Case::Case()
    : scenario{.subject =
                   {.namespace_name = "lab", .name = "app", .chart = "app", .installed = "1.0.0", .target = "1.1.0"},
               .rendered = true,
               .is_predicted = true},
      render([](const UpgradeFlags& /*flags*/, bool /*anew*/) { return std::make_shared<const helm::Rendering>(); }) {
  scenario.subject.upgrade.flags.values_mode = ValuesMode::kReuse;
  inputs.given = inputs.overrides = inputs.release.deployed.overrides = Json::object();
  inputs.release.deployed.revision = 1;
  server->put(object_of_kind("Service", "kubernetes",
                             "metadata: {namespace: default}, spec: {clusterIP: 10.43.0.1, ports: [{port: 443}]}"));
}

Case& Case::changes(const Json& live, const Json& after) {
  scenario.objects.push_back({.ref = reference_to(after.is_null() ? live : after),
                              .shipped = live,
                              .unpatched = live,
                              .live = live,
                              .target = after,
                              .upgrade = Prediction{.after = after}});
  return *this;
}

Case& Case::hooks(Json object, const std::string& event, const std::string& weight, const std::string& deletion) {
  object["metadata"]["annotations"] = {
      {"helm.sh/hook", event}, {"helm.sh/hook-weight", weight}, {"helm.sh/hook-delete-policy", deletion}};
  adds(object).scenario.objects.back().hook.emplace();
  return *this;
}

Case& Case::patched(const Json& shipped, Json live, const Json& target, const Json& after, const std::string& manager) {
  Json& owner = live["metadata"]["managedFields"][0] = {{"manager", manager}};
  for (const auto& [field, value] : map_at(live, {"spec"})) owner["fieldsV1"]["f:spec"]["f:" + field] = Json::object();
  ReleaseObject& object = changes(shipped, target).scenario.objects.back();
  object.live = std::move(live);
  object.upgrade->after = after;
  return *this;
}

Case& Case::beside(const Json& object) {
  server->put(object);
  return *this;
}

Case& Case::defaults(const std::string& installed, const std::string& next) {
  const chart::Published published = chart_with("1.0.0", installed);
  const chart::Published target = chart_with("1.1.0", next);
  const Json file = {{"name", "templates/a.yaml"},
                     {"data", base64_encode(published.files.by_path.at("templates/a.yaml"))}};
  inputs.release.deployed.chart = {
      {"metadata", published.files.metadata()}, {"values", yaml(installed)}, {"templates", Json::array({file})}};
  inputs.charts = {chart::TargetChart{"1.1.0", target.files, target.content, "", nullptr, true}, {published}};
  inputs.defaults = chart::defaults_of(target.files);
  return *this;
}

Case& Case::under(const std::string& file) {
  policy = parse_policy(file, "policy.yaml", plan::all_rules());
  return *this;
}

Case& Case::with(const std::function<void(Case&)>& change) {
  change(*this);
  return *this;
}

plan::Judgement Case::judgement() {
  kube::ApiClient api({.impersonated_user = "ana"}, Deadline(std::chrono::minutes(1)), server);
  kube::Cluster cluster(api);
  predict::Accounts accounts(api);
  rules::Lookups lookups{cluster, inputs, accounts, policy, state, redactor, render, probe};
  return plan::judge(
      {scenario, policy, state, redactor}, plan::gather(scenario, lookups),
      [&](const UpgradeFlags& flags, Remarks& remarks) -> const rules::Future* {
        if (!future) return nullptr;
        future->scenario.subject.upgrade.flags = flags;
        const rules::Outcome found =
            plan::run_rules({future->scenario, policy, state, redactor}, plan::gather(future->scenario, lookups));
        future->findings = found.findings;
        future->errors = found.remarks.errors;
        future->networks = lookups.networks(future->scenario, remarks);
        return &*future;
      },
      [&](Remarks& /*remarks*/) { return baseline ? &*baseline : nullptr; });
}

std::string Case::outcome() {
  const Plan made = plan();
  std::string text = to_string(made.verdict);
  for (const Finding& finding : made.findings)
    text += " " + std::string(finding.rule.name) + ":" + to_string(finding.action);
  return text;
}

std::string Case::actions() {
  const Plan made = plan();
  Strings words;
  for (const Error& error : made.errors) words.push_back(error.cause());
  for (const Finding& finding : made.findings) words.push_back(to_string(finding.action));
  return join(words, " ");
}

void check_rows(std::vector<Row> rows) {
  for (Row& row : rows) {
    CAPTURE(row.story);
    CHECK(row.upgrade.outcome() == row.outcome);
    // Every hold has an exit.
    for (const Finding& finding : row.upgrade.plan().findings)
      CHECK((finding.action != Action::kHold || !finding.remedy.empty()));
  }
}

Json workload_with(const std::string& pod, const std::string& container, const std::string& kind) {
  return object_of_kind(kind, lowercase(kind),
                        "spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, " +
                            container + "}], " + pod + "}}}");
}

chart::Published chart_with(const std::string& version, const std::string& values, const std::string& text) {
  const chart::ChartFiles files{{{"Chart.yaml", "{apiVersion: v2, name: app, version: " + version + "}"},
                                 {"values.yaml", values},
                                 {"templates/a.yaml", "{{ .Values.size }}" + text}}};
  return {{version}, "", files, chart::content_of(files)};
}

Case scaled(int live, int target, int after, const std::string& manager) {
  const auto with = [](int replicas) {
    return object_of_kind("Deployment", "web", "spec: {replicas: " + std::to_string(replicas) + "}");
  };
  return Case().patched(with(1), with(live), with(target), with(after), manager);
}

Json network_policy(const std::string& spec) {
  return object_of_kind("NetworkPolicy", "web", "spec: {podSelector: {matchLabels: {app: web}}, " + spec + "}");
}

Json letting_in(const std::string& ports) { return network_policy("ingress: [{ports: [" + ports + "]}]"); }

std::function<void(Case&)> answering(const std::string& request, const net::HttpResponse& response) {
  return [=](Case& it) { it.server->answers[request] = response; };
}

net::HttpResponse no_right() { return refusal_of(403, R"(User "ana" cannot list that resource)"); }

}  // namespace driftgate
