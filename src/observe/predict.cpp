#include "observe/predict.hpp"

#include "merge/helm_patch.hpp"
#include "merge/restore.hpp"
#include "model/version.hpp"
#include "observe/objects.hpp"
#include "observe/refusal.hpp"
#include "observe/unpatched.hpp"

namespace driftgate {
namespace {

/// A change of the release from one manifest to another.
struct Operation {
  Json ReleaseObject::* from;
  Json ReleaseObject::* to;
  std::optional<Prediction> ReleaseObject::* result;
  bool server_side = false;
  bool switches = false;
  UpgradeFlags flags;
};

/// A dry-run that is on its way.
struct Question {
  size_t index = 0;
  ApiRequest request;
  bool may_conflict = false;
  std::vector<Conflict> conflicts;
};

class Predictor {
 public:
  Predictor(Cluster& cluster, Snapshot& snapshot, Operation operation)
      : cluster_(cluster), snapshot_(snapshot), operation_(std::move(operation)) {}

  void run() {
    for (size_t index = 0; index < snapshot_.objects.size(); ++index) {
      if (auto known = predict_or_ask(index)) snapshot_.objects[index].*operation_.result = std::move(known);
    }
    while (!questions_.empty()) {
      std::vector<Question> asked = std::exchange(questions_, {});
      std::vector<ApiRequest> requests;
      requests.reserve(asked.size());
      for (Question& question : asked) requests.push_back(std::move(question.request));
      std::vector<ApiResponse> responses = cluster_.api().send_all(requests);
      for (size_t i = 0; i < asked.size(); ++i) take_answer(std::move(asked[i]), std::move(responses[i]));
    }
  }

  /// The first request for each object, without sending any.
  std::map<size_t, ApiRequest> requests() {
    for (size_t index = 0; index < snapshot_.objects.size(); ++index) predict_or_ask(index);
    std::map<size_t, ApiRequest> found;
    for (Question& question : questions_) found.emplace(question.index, std::move(question.request));
    return found;
  }

 private:
  static Prediction refused(const ReleaseObject& object, const std::string& reason) {
    return {.after = object.live, .refusal = Refusal{reason}};
  }

  Json target_of(const ReleaseObject& object) const {
    return with_helm_metadata(object.*operation_.to, snapshot_.subject);
  }

  std::optional<Prediction> predict_or_ask(size_t index) {
    const ReleaseObject& object = snapshot_.objects[index];
    const Json& from = object.*operation_.from;
    const Json& to = object.*operation_.to;
    if (object.hook)
      return operation_.to == &ReleaseObject::target ? predict_or_ask_hook(index) : Prediction{object.live};
    for (const Json* manifest : {&from, &to}) {
      if (!manifest->is_null() && !cluster_.serves(reference_to(*manifest))) {
        return refused(object,
                       "the cluster does not serve " + object.ref.kind + " in " + text_at(*manifest, {"apiVersion"}));
      }
    }
    if (to.is_null()) {
      const bool kept = text_at(object.live, {"metadata", "annotations", "helm.sh/resource-policy"}) == "keep";
      return Prediction{from.is_null() || kept ? object.live : Json()};
    }
    if (from.is_null() && !object.live.is_null() && !operation_.flags.take_ownership &&
        !belongs_to_release(object.live)) {
      return refused(object, "it exists and cannot be imported into the release: invalid ownership metadata");
    }
    try {
      auto request = helms_request(object);
      if (!request) return Prediction{object.live};
      questions_.push_back({index, std::move(*request), operation_.server_side && !object.live.is_null()});
      return std::nullopt;
    } catch (const Error& error) {
      return refused(object, "Helm cannot make its patch: " + error.cause());
    }
  }

  bool belongs_to_release(const Json& live) const { return with_helm_metadata(live, snapshot_.subject) == live; }

  std::optional<Prediction> predict_or_ask_hook(size_t index) {
    const ReleaseObject& object = snapshot_.objects[index];
    if (!object.live.is_null() && !object.hook->replaces && !operation_.server_side) {
      return refused(object, "this hook exists already, and its helm.sh/hook-delete-policy lacks before-hook-creation");
    }
    // A post-upgrade hook may be of a kind that the upgrade brings.
    if (!cluster_.serves(object.ref)) return Prediction{object.target};
    questions_.push_back({index, dry_run("POST", cluster_.collection_of(object.ref), object.target)});
    return std::nullopt;
  }

  /// The server validates and admits an object before it finds that the name is taken.
  Prediction hook_answer(size_t index, const ApiResponse& response) {
    const ReleaseObject& object = snapshot_.objects[index];
    if (response.ok() || response.status == 409) return {object.target};
    if (is_refusal(response) && !unseen_prerequisite(snapshot_.objects, index, response)) {
      return {.after = object.live, .refusal = read_refusal(response, snapshot_.redactor)};
    }
    snapshot_.skipped.push_back(
        {"the server's validation of the hook " + object.ref.describe(snapshot_.subject.namespace_name),
         read_refusal(response, snapshot_.redactor).reason});
    return {.after = object.target, .denial = response.lacks_right() ? response.message : "", .is_local = true};
  }

  ApiRequest dry_run(const std::string& method, const std::string& path, Json body) const {
    return {method, path + "?dryRun=All&fieldManager=" + std::string(kHelmManager), std::move(body)};
  }

  ApiRequest apply_request(const ReleaseObject& object, bool force) const {
    ApiRequest request = dry_run("PATCH", cluster_.path_of(object.ref), target_of(object));
    request.path += std::string("&fieldValidation=Strict&force=") + (force ? "true" : "false");
    request.content_type = kApplyPatch;
    return request;
  }

  /// Nothing where Helm would find nothing to send.
  std::optional<ApiRequest> helms_request(const ReleaseObject& object) const {
    if (operation_.server_side && !object.ref.name.empty()) return apply_request(object, false);
    Json target = target_of(object);
    if (object.live.is_null()) return dry_run("POST", cluster_.collection_of(object.ref), std::move(target));
    if (operation_.flags.force_replace) {
      target["metadata"]["resourceVersion"] = at(object.live, {"metadata", "resourceVersion"});
      ApiRequest request = dry_run("PUT", cluster_.path_of(object.ref), std::move(target));
      if (snapshot_.subject.upgrade.helm_major >= 4) request.path += "&fieldValidation=Strict";
      return request;
    }
    ApiRequest request = dry_run("PATCH", cluster_.path_of(object.ref), client_side_patch(object, target));
    request.content_type = object.schema.is_built_in() ? kStrategicPatch : kMergePatch;
    return request.body.empty() ? std::nullopt : std::optional(std::move(request));
  }

  Json client_side_patch(const ReleaseObject& object, const Json& target) const {
    // Helm takes an object that it adopts to have been shipped as the target.
    const Json& from = (object.*operation_.from).is_null() ? target : object.*operation_.from;
    if (object.schema.is_built_in()) return strategic_merge_patch(from, target, object.live, object.schema);
    const Upgrade& upgrade = snapshot_.subject.upgrade;
    const bool three_way = operation_.flags.take_ownership && upgrade.helm_major == 3 &&
                           parse_version(upgrade.helm_version) >= Version{3, 18};
    return three_way ? strategic_merge_patch(from, target, object.live, {}) : json_merge_patch(from, target);
  }

  /// What server-side apply leaves once all that Helm ever set counts as applied.
  Json applied_locally(const ReleaseObject& object) const {
    const Json target = as_stored(target_of(object));
    return object.live.is_null() ? target : restore(object.live, target, object.schema, &Owner::is_helm);
  }

  bool is_false_conflict(const ReleaseObject& object, const Conflict& conflict) const {
    const auto& upgrader = snapshot_.subject.upgrader;
    // The upgrader runs only when it is not suspended.
    if (upgrader && upgrader->ref.identity() == object.ref.identity() && conflict.field == ".spec.suspend") return true;
    return operation_.flags.force_conflicts || (operation_.switches && conflict.manager == kHelmManager);
  }

  /// Asks what the object would be were the conflicts forced.
  void ask_again(Question question, const ApiResponse& response) {
    const ReleaseObject& object = snapshot_.objects[question.index];
    for (const Conflict& conflict : read_conflicts(response)) {
      if (!is_false_conflict(object, conflict)) question.conflicts.push_back(conflict);
    }
    // On a switch Helm first rewrites managedFields, which a dry-run of the apply cannot see.
    question.request =
        operation_.switches ? dry_run_edit(cluster_, object, applied_locally(object)) : apply_request(object, true);
    question.may_conflict = false;
    questions_.push_back(std::move(question));
  }

  void take_answer(Question question, ApiResponse response) {
    const bool passed_schema = response.ok() || response.status == 422;
    if (question.may_conflict && (!read_conflicts(response).empty() || (operation_.switches && passed_schema))) {
      return ask_again(std::move(question), response);
    }
    ReleaseObject& object = snapshot_.objects[question.index];
    if (object.hook) {
      object.*operation_.result = hook_answer(question.index, response);
      return;
    }
    const std::string name = object.ref.describe(snapshot_.subject.namespace_name);
    Prediction prediction{.conflicts = std::move(question.conflicts)};
    if (response.ok()) {
      prediction.after = std::move(response.body);
      snapshot_.redactor.learn_object(prediction.after);
    } else if (response.lacks_right() && operation_.result == &ReleaseObject::upgrade) {
      // What that means depends on whose right it is, and on what the upgrade grants first: see observe_rights.
      prediction.after = predicted_without_server(object);
      prediction.denial = response.message;
      prediction.is_local = true;
    } else if (const auto needed = unseen_prerequisite(snapshot_.objects, question.index, response)) {
      prediction.after = predicted_without_server(object);
      prediction.is_local = true;
      snapshot_.skipped.push_back({"the server's validation of " + name,
                                   "a dry-run cannot see " + needed->describe(snapshot_.subject.namespace_name) +
                                       " as this upgrade would make it first"});
    } else if (is_refusal(response)) {
      prediction.after = object.live;
      prediction.refusal = read_refusal(response, snapshot_.redactor);
    } else {
      snapshot_.errors.push_back(response.error("dry-run the upgrade of " + name));
      return;
    }
    object.*operation_.result = std::move(prediction);
  }

  Json predicted_without_server(const ReleaseObject& object) const {
    if (operation_.flags.force_replace) return target_of(object);
    if (object.live.is_null() || operation_.server_side || object.schema.is_built_in()) return applied_locally(object);
    Json after = object.live;
    after.merge_patch(client_side_patch(object, target_of(object)));
    return after;
  }

  Cluster& cluster_;
  Snapshot& snapshot_;
  Operation operation_;
  std::vector<Question> questions_;
};

Predictor upgrade_predictor(Cluster& cluster, Snapshot& snapshot) {
  const Upgrade& upgrade = snapshot.subject.upgrade;
  return {cluster,
          snapshot,
          {&ReleaseObject::shipped, &ReleaseObject::target, &ReleaseObject::upgrade,
           upgrade.apply == ApplyMethod::kServerSide, upgrade.switches_to_server_side, upgrade.flags}};
}

}  // namespace

void predict_upgrade(Cluster& cluster, Snapshot& snapshot) { upgrade_predictor(cluster, snapshot).run(); }

std::map<size_t, ApiRequest> upgrade_dry_runs(Cluster& cluster, Snapshot& snapshot) {
  return upgrade_predictor(cluster, snapshot).requests();
}

void predict_rollback(Cluster& cluster, Snapshot& snapshot, ApplyMethod method) {
  Predictor(cluster, snapshot,
            {.from = &ReleaseObject::attempted,
             .to = &ReleaseObject::shipped,
             .result = &ReleaseObject::rollback,
             .server_side = method == ApplyMethod::kServerSide,
             .flags = {.take_ownership = true}})
      .run();
}

}  // namespace driftgate
