#include "merge/helm_patch.hpp"
#include "merge/restore.hpp"
#include "merge/stored_form.hpp"
#include "predict/objects.hpp"

namespace driftgate::predict {
namespace {

/// Helm's marks of ownership are in no manifest. They are no patch even where a person made the object anew with them.
void keep_helms_marks(const Json& live, const Subject& subject, Json& manifest) {
  const Json marks = with_helm_metadata(Json::object(), subject);
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& [key, value] : map_at(marks, {"metadata", map})) {
      if (at(live, {"metadata", map, key}) == value) manifest["metadata"][map][key] = value;
    }
  }
}

/// An older Helm sent none of the labels or annotations beside a null one. Its record does not say which Helm it was,
/// but live does: Helm owns none of them.
void leave_out_unsent_maps(const Json& live, Json& manifest) {
  for (const char* map : {"labels", "annotations"}) {
    const Json::object_t& entries = map_at(manifest, {"metadata", map});
    const auto was_sent = [&](const auto& entry) {
      const merge::Path path = {{.field = "metadata"}, {.field = map}, {.field = entry.first}};
      return entry.first != "app.kubernetes.io/managed-by" && !entry.first.starts_with("meta.helm.sh/") &&
             std::ranges::any_of(merge::owners_of(live, path), &merge::Owner::is_helm);
    };
    if (std::ranges::any_of(entries, [](const auto& entry) { return entry.second.is_null(); }) &&
        std::ranges::none_of(entries, was_sent)) {
      manifest["metadata"].erase(map);
    }
  }
}

void add_schemas(kube::Cluster& cluster, Scenario& scenario) {
  cluster.prepare(mapped(scenario.objects, &ReleaseObject::ref));
  for (ReleaseObject& object : scenario.objects) object.schema = cluster.schema_of(object.ref);
}

}  // namespace

kube::ApiRequest dry_run_edit(kube::Cluster& cluster, const ReleaseObject& object, const Json& wanted) {
  return {.method = "PATCH",
          .path = cluster.path_of(object.ref) + "?dryRun=All&fieldManager=" + std::string(merge::kHelmManager),
          .body = merge::json_merge_patch(object.live, wanted),
          .content_type = kube::kMergePatch};
}

bool find_unpatched(kube::Cluster& cluster, Scenario& scenario, redact::Redactor& redactor, bool asks_sparingly) {
  add_schemas(cluster, scenario);
  std::vector<ReleaseObject*> asked;
  std::vector<kube::ApiRequest> requests;
  for (ReleaseObject& object : scenario.objects) {
    if (object.live.is_null() || object.intended().is_null()) continue;
    if (at(object.unpatched, {"apiVersion"}) == at(object.live, {"apiVersion"})) continue;
    Json manifest = as_stored(object.intended());
    manifest["apiVersion"] = object.ref.api_version;
    leave_out_unsent_maps(object.live, manifest);
    keep_helms_marks(object.live, scenario.subject, manifest);
    const Json restored = merge::restore(object.live, manifest, object.schema, &merge::Owner::is_outsider);
    object.unpatched = object.live;
    if (object.live == restored) continue;
    object.unpatched = merge::likely_stored(restored, object.live, manifest, object.schema);
    object.unpatched.share_with(object.live);
    if (scenario.subject.is_local || (asks_sparingly && object.unpatched == object.live)) continue;
    asked.push_back(&object);
    requests.push_back(dry_run_edit(cluster, object, restored));
  }
  std::vector<kube::ApiResponse> responses = cluster.api().send_all(requests);
  for (size_t i = 0; i < asked.size(); ++i) {
    kube::ApiResponse& response = responses[i];
    if (response.ok()) {
      asked[i]->unpatched = std::move(response.body);
      asked[i]->unpatched.share_with(asked[i]->live);
      redactor.learn_object(asked[i]->unpatched);
    } else if (!response.is_refusal() && !response.lacks_right()) {
      // A refusal leaves the local result: a claim that was grown cannot be shrunk again, for one.
      throw response.error("dry-run " + scenario.name_of(asked[i]->ref));
    }
  }
  return std::ranges::none_of(responses, &kube::ApiResponse::lacks_right);
}

}  // namespace driftgate::predict
