#include "predict/predictor.hpp"

#include "base/encoding.hpp"
#include "predict/objects.hpp"
#include "source/task.hpp"
#include "support/catch.hpp"
#include "support/server.hpp"
#include "support/values.hpp"

namespace driftgate::predict {
namespace {

Json widget_of_size(int size, const std::string& name = "w") {
  return object_of_kind("Widget", name, "spec: {size: " + std::to_string(size) + "}");
}

/// Revision 1 shipped a Widget of size 1, and a person has given it a colour.
struct WidgetRelease {
  WidgetRelease() {
    const Json record = {{"version", 1},
                         {"info", {{"status", "deployed"}}},
                         {"chart", {{"metadata", {{"name", "app"}, {"version", "1.0.0"}}}}},
                         {"manifest", to_text(widget_of_size(1))}};
    server->put(object_of_kind(
        "Secret", "sh.helm.release.v1.app.v1",
        "metadata: {labels: {version: '1'}}, data: {release: " + base64_encode(base64_encode(to_text(record))) + "}"));
    server->answers["/selfsubjectaccessreviews"] = {.status = 201, .body = R"({"status": {"allowed": true}})"};
    Json live = with_helm_metadata(widget_of_size(1), task.subject);
    live["spec"]["colour"] = "red";
    live["metadata"]["managedFields"] = yaml(R"([{manager: kubectl, fieldsV1: {"f:spec": {"f:colour": {}}}}])");
    server->put(live);
  }

  Predictor predictor() { return {cluster, downloads, task, {}, nullptr, {}, redactor}; }

  std::shared_ptr<FakeServer> server = std::make_shared<FakeServer>();
  kube::ApiClient api{{}, Deadline(std::chrono::minutes(1)), server};
  kube::Cluster cluster{api};
  chart::Downloads downloads;
  redact::Redactor redactor;
  // No repository is named, so that program is never run.
  source::Task task{.subject = {"lab", "app", {.stated_helm = helm::helm_span("3.16.4"), .helm_program = "true"}}};
};

}  // namespace

TEST_CASE("a Scenario finds its objects after some were added and all were put in order") {
  const ObjectRef old_one{"v1", "Service", "lab", "old"};
  const ObjectRef new_one{"v1", "Service", "lab", "new"};
  Scenario scenario{.objects = {{.ref = old_one}}};
  CHECK(scenario.find(new_one) == nullptr);
  scenario.objects.insert(scenario.objects.begin(), {.ref = new_one});
  CHECK(scenario.find(new_one) == &scenario.objects.front());
  std::ranges::reverse(scenario.objects);
  CHECK(scenario.find(new_one) == &scenario.objects.back());
  CHECK(scenario.find(old_one) == &scenario.objects.front());
}

TEST_CASE("each target gives a Scenario of its own, from one reading of the release") {
  WidgetRelease release;
  Predictor predictor = release.predictor();
  const helm::Manifest larger{{widget_of_size(2)}};
  const helm::Manifest renamed{{widget_of_size(1, "v")}};
  const Scenario grown = predictor.predict({&larger});
  const Scenario moved = predictor.predict({&renamed});
  const Scenario same = predictor.predict(predictor.next({}));

  CHECK(at(grown.objects.at(0).unpatched, {"spec"}) == yaml("{size: 1}"));
  CHECK(at(grown.objects.at(0).upgrade->after, {"spec"}) == yaml("{size: 2, colour: red}"));
  CHECK(moved.objects.at(0).live.is_null());
  CHECK(moved.objects.at(1).is_removed());
  CHECK(at(same.objects.at(0).upgrade->after, {"spec"}) == yaml("{size: 1, colour: red}"));
  CHECK_FALSE(same.rendered);
  CHECK(std::ranges::count(release.server->asked, "GET /apis/example.test/v1/namespaces/lab/widgets/w") == 1);
  for (const std::string& request : release.server->asked)
    CHECK((request.starts_with("GET") || contains_any(request, {"dryRun=All", "/selfsubject"})));
}

TEST_CASE("a refused dry-run is part of the Scenario, and one that meets a fault is an error") {
  WidgetRelease release;
  Predictor predictor = release.predictor();
  const helm::Manifest larger{{widget_of_size(2)}};
  release.server->answers["PATCH"] = refusal_of(422, "size is immutable");
  const Scenario refused = predictor.predict({&larger});
  CHECK(refused.objects.at(0).upgrade->refusal.value().reason == "size is immutable");
  CHECK(refused.remarks.errors.empty());

  release.server->answers["PATCH"] = refusal_of(503, "etcd is down");
  const Scenario unjudged = predictor.predict({&larger});
  CHECK_FALSE(unjudged.objects.at(0).upgrade);
  CHECK(unjudged.remarks.errors.at(0).is_fault());
}

TEST_CASE("an object that cannot be read leaves a Scenario with an error and no objects") {
  WidgetRelease release;
  release.server->answers["GET /apis/example.test/v1/namespaces"] =
      refusal_of(403, R"(User "ana" cannot get resource "widgets")");
  const Scenario scenario = release.predictor().predict({});
  CHECK(scenario.objects.empty());
  CHECK(scenario.subject.installed == "1.0.0");
  CHECK(scenario.remarks.errors.at(0).kind() == Error::Kind::kNoRight);
}

TEST_CASE("the record is refused as the server says, but for a full quota in which Helm makes room first") {
  const auto predicted = [](const std::string& message, int64_t history_max) {
    WidgetRelease release;
    release.task.subject.upgrade.flags.history_max = history_max;
    release.server->put(object_of_kind("Secret", "sh.helm.release.v1.app.v9", "metadata: {labels: {version: '-1'}}"));
    release.server->answers["POST /api/v1/namespaces/lab/secrets"] = refusal_of(422, message);
    const helm::Manifest larger{{widget_of_size(2)}};
    return release.predictor().predict({&larger, release.task.subject.upgrade.flags});
  };
  CHECK(predicted("exceeded quota: q", 10).setup_refusal.value().object.value().name == "sh.helm.release.v1.app.v2");
  CHECK_FALSE(predicted("exceeded quota: q", 1).setup_refusal);
  CHECK(predicted("the namespace is being terminated", 1).setup_refusal);
}

}  // namespace driftgate::predict
