#include "report/forms.hpp"
#include "report/json.hpp"
#include "support/case.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::checks {
namespace {

constexpr const char* kUnknown = "unknown blind-spot:unknown";

/// With no right to the requests that have one of these texts in them.
Case denied(Case upgrade, const Strings& requests) {
  for (const std::string& request : requests) upgrade.with(answering(request, no_right()));
  return upgrade;
}

Json labelled(const std::string& labels) {
  Json workload = workload_with("");
  workload["spec"]["template"]["metadata"]["labels"].update(yaml("{" + labels + "}"));
  return workload;
}

Json listening_on(int port) { return workload_with("", "ports: [{containerPort: " + std::to_string(port) + "}]"); }

Case moving_a_port() { return denied(Case().changes(listening_on(80), listening_on(81)), {"/networkpolicies"}); }

}  // namespace

TEST_CASE("a deletion is unknown where its users cannot be listed, but for certificates and what has a successor") {
  const auto secret = [](const char* name, const std::string& data) {
    return object_of_kind("Secret", name, "data: {" + data + "}");
  };
  const auto reading = [](const std::string& name) {
    return workload_with("", "envFrom: [{secretRef: {name: " + name + "}}]");
  };
  const auto dropping = [](const Json& object) { return denied(Case().changes(object, nullptr), {"/statefulsets"}); };
  const Json login = secret("login", "password: a");
  check_rows(
      {{"a password", dropping(login), kUnknown},
       {"an account", dropping(object_of_kind("ServiceAccount", "backup")), kUnknown},
       {"another Secret comes", dropping(login).adds(secret("other", "password: b")), kUnknown},
       {"renamed",
        dropping(object_of_kind("ConfigMap", "a", "data: {k: v}"))
            .adds(object_of_kind("ConfigMap", "b", "data: {k: w}")),
        "permit"},
       {"another ConfigMap comes",
        dropping(object_of_kind("ConfigMap", "a", "data: {k: v}"))
            .adds(object_of_kind("ConfigMap", "b", "data: {other: v}")),
        kUnknown},
       {"named after its content",
        dropping(login).adds(secret("other", "password: b")).changes(reading("login"), reading("other")), "permit"},
       {"a certificate", dropping(secret("serving", "ca.crt: a, tls.key: b")), "permit"},
       {"with the right", Case().changes(login, nullptr), "permit"}});
}

TEST_CASE("policies that cannot be listed matter to a moved port and to a required flow") {
  const auto requiring = [](Case& upgrade) {
    return denied(upgrade.under("flows: [{from: {labels: {app: job}}, to: {labels: {app: web}}, port: 80}]"),
                  {"/networkpolicies"});
  };
  check_rows(
      {{"a port moves", moving_a_port(), kUnknown},
       {"a port comes", denied(Case().changes(workload_with(""), listening_on(81)), {"/networkpolicies"}), "permit"},
       {"a label comes", requiring(Case().changes(labelled(""), labelled("tier: a"))), kUnknown},
       {"a new version", requiring(Case().changes(labelled("version: a"), labelled("version: b"))), "permit"}});
}

TEST_CASE("a label matters where webhooks or Services cannot be seen, unless it is a routine one") {
  const auto relabelling = [](const char* before, const char* after, const Strings& requests) {
    return denied(Case().changes(labelled(before), labelled(after)), requests);
  };
  const auto lab = [](const std::string& labels) {
    return denied(Case().changes(object_of_kind("Namespace", "lab"),
                                 object_of_kind("Namespace", "lab", "metadata: {labels: {" + labels + "}}")),
                  {"webhookconfigurations"});
  };
  const Strings webhooks = {"webhookconfigurations", "POST"};
  check_rows(
      {{"dropped", relabelling("mesh: a", "", webhooks), kUnknown},
       {"changed", relabelling("mesh: a", "mesh: b", webhooks), kUnknown},
       {"added", relabelling("", "mesh: a", webhooks), "permit"},
       {"routine", relabelling("app.kubernetes.io/version: a, checksum/x: a", "checksum/x: b", webhooks), "permit"},
       {"a dry-run shows no difference", relabelling("mesh: a", "", {"webhookconfigurations"}), "permit"},
       {"of a Namespace", lab("mesh: a"), kUnknown},
       {"a routine one of a Namespace", lab("helm.sh/chart: a"), "permit"},
       {"Services", relabelling("tier: a", "", {"/services?"}), kUnknown},
       {"Services, and a routine label", relabelling("chart: a", "chart: b", {"/services?"}), "permit"}});
}

TEST_CASE("an object that cannot be read matters where pods newly need it") {
  const auto naming = [](const Json& before, const Json& after) {
    return denied(Case().changes(before, after), {"classes/x", "/configmaps/x", "POST"});
  };
  const Json urgent = workload_with("priorityClassName: x");
  check_rows(
      {{"a class", naming(workload_with(""), urgent), kUnknown},
       {"a runtime", naming(workload_with(""), workload_with("runtimeClassName: x")), kUnknown},
       {"as today", naming(urgent, workload_with("priorityClassName: x", "image: b")), "permit"},
       {"variables", naming(workload_with(""), workload_with("", "envFrom: [{configMapRef: {name: x}}]")), "permit"},
       {"a pod was admitted",
        denied(Case().changes(workload_with(""), urgent).beside(object_of_kind("ServiceAccount", "default")),
               {"classes/x"}),
        "permit"}});
}

TEST_CASE("quotas that cannot be listed matter where two objects take what is scarce") {
  const auto claim = [](const char* name) {
    return object_of_kind("PersistentVolumeClaim", name, "spec: {resources: {requests: {storage: 1Gi}}}");
  };
  const auto adding = [](const Json& one, const Json& other) {
    return denied(Case().adds(one).adds(other), {"/resourcequotas"});
  };
  check_rows({{"two claims", adding(claim("a"), claim("b")), kUnknown},
              {"one claim", adding(claim("a"), object_of_kind("ConfigMap", "b")), "permit"}});
}

TEST_CASE("a new image is a clean permit for an account that can look at nothing") {
  Json next = labelled("helm.sh/chart: b");
  next["spec"]["template"]["spec"]["containers"][0]["image"] = "web:2";
  const Plan plan = denied(Case().changes(labelled("helm.sh/chart: a"), next), {"?limit=", "POST"}).plan();
  CHECK(plan.verdict == Verdict::kPermit);
  CHECK(plan.findings.empty());
  CHECK(plan.skipped.empty());
}

TEST_CASE("a blind spot is waived by its id, by its own rule, or with the rule that it hides") {
  Case accepted = moving_a_port();
  accepted.state.acceptances.push_back({moving_a_port().plan().findings.at(0).id});
  const char* waived = "permit blind-spot:warn";
  check_rows(
      {{"accepted", accepted, waived},
       {"its kind", moving_a_port().under("rules: [{match: {rule: blind-spot, path: port-blocked}, action: warn}]"),
        waived},
       {"another kind", moving_a_port().under("rules: [{match: {rule: blind-spot, path: pods-refused}, action: warn}]"),
        kUnknown},
       {"the hidden rule", moving_a_port().under("rules: [{match: {rule: port-blocked}, action: warn}]"), waived},
       {"a stricter policy", moving_a_port().under("rules: [{match: {rule: blind-spot}, action: hold}]"),
        "hold blind-spot:hold"}});
}

TEST_CASE("every form of the report tells a blind spot once, with the right and how to grant it") {
  const Report report{.releases = {moving_a_port().plan()}};
  const Json json = report::report_json(report);
  const Report stored{.releases = {report::read_stored_plan(json, plan::all_rules())}};
  CHECK(stored.releases[0].errors.empty());
  for (const std::string& text :
       {report::report_text(report, {}), report::report_text(stored, {}), report::report_markdown(report, false),
        report::report_html(report), to_text(json["releases"][0]["errors"])}) {
    CAPTURE(text);
    CHECK(contains(text, "ana has no right to list networkpolicies.networking.k8s.io in the namespace lab"));
    CHECK(contains(text, "--verb list --resource networkpolicies.networking.k8s.io -n lab"));
  }
  CHECK(contains(report::report_metrics(report, plan::all_rules()), R"(action="unknown"} 1)"));
  const Json notice = report::notice_json(report.releases[0], {}, {});
  CHECK(notice["findings"].size() == 1);
  CHECK(notice["errors"].size() == 1);
}

}  // namespace driftgate::checks
