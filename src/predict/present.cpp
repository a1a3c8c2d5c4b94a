#include "predict/present.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "merge/owners.hpp"
#include "predict/objects.hpp"
#include "predict/predictor.hpp"
#include "predict/steps.hpp"
#include "predict/without_server.hpp"

namespace driftgate::predict {
namespace {

constexpr size_t kMostListedBytes = size_t{24} << 20U;

/// The last Helm of the record's major, or Flux, which always forces.
void assume_same_upgrader(const helm::Release& release, Scenario& scenario) {
  Subject& subject = scenario.subject;
  subject.helm = *helm::helm_span(std::to_string(release.deployed.helm_major));
  subject.helm.oldest = subject.helm.newest;
  subject.apply = release.deployed.apply;
  const bool is_forced =
      subject.apply == ApplyMethod::kServerSide && std::ranges::any_of(scenario.objects, [](const ReleaseObject& one) {
        return std::ranges::count(merge::owners_of(one.live, {}), merge::kFluxManager, &merge::Owner::manager) > 0;
      });
  subject.upgrade = subject.upgrade.with({.force_conflicts = is_forced});
}

}  // namespace

void SharedLists::list_kind(kube::Cluster& cluster, ObjectRef like) {
  if (!like.namespace_name.empty()) like.namespace_name = namespace_name_;
  // Definitions are few, and a page of them can take more memory than all else.
  if (like.kind == "CustomResourceDefinition" || !cluster.serves(like)) return;
  const std::string collection = cluster.collection_of(like);
  if (bytes_ > kMostListedBytes || !listed_.insert(collection).second) return;
  const auto keep = [&](const Json& object) {
    if (bytes_ <= kMostListedBytes) bytes_ += (texts_[reference_to(object).identity()] = to_text(object)).size();
    return false;
  };
  Remarks ignored;  // Each release then meets that failure with its own objects.
  ignored.attempt([&] {
    cluster.api().list({.path = collection + "?labelSelector=" + url_encode("app.kubernetes.io/managed-by=Helm"),
                        .filter = keep,
                        .page_size = 100});
  });
}

LiveObjects SharedLists::take(kube::Cluster& cluster, const helm::Release& release) {
  std::map<std::string, std::string> taken;
  for (const Json& object : release.deployed.manifest.objects) {
    const ObjectRef ref = reference_to(object);
    const std::scoped_lock lock(mutex_);
    list_kind(cluster, ref);
    if (auto node = texts_.extract(ref.identity())) {
      bytes_ -= node.mapped().size();
      taken.insert(std::move(node));
    }
  }
  LiveObjects objects;
  for (const auto& [identity, text] : taken) objects[identity] = parse_json_or_null(text);
  return objects;
}

void predict_present(kube::Cluster& cluster, const helm::Release& release, const LiveObjects& listed,
                     const IsPatched& is_patched, Scenario& scenario, redact::Redactor& redactor) {
  note_release(release, scenario, redactor);
  ObjectGatherer gatherer(cluster, release, scenario, redactor, listed);
  gatherer.add_shipped();
  gatherer.add_target(release.deployed.manifest);
  assume_same_upgrader(release, scenario);
  bool& is_local = scenario.subject.is_local;
  is_local |= !find_unpatched(cluster, scenario, redactor, true);
  for (ReleaseObject& object : scenario.objects) object.is_settled = !is_patched(object);

  predict_upgrade(cluster, scenario, redactor);
  is_local |= std::ranges::any_of(scenario.objects, [](const ReleaseObject& object) {
    return object.upgrade && object.upgrade->denial && !object.hook;
  });
  if (is_local) add_blind_spots(scenario.remarks);
  for (ReleaseObject& object : scenario.objects) {
    // A patch is to be listed even if it makes the upgrade fail, which does not leave it standing for long.
    if (!object.upgrade || object.upgrade->refusal)
      object.upgrade = Prediction{object.live.is_null() ? object.target : object.unpatched};
    seal(object);
  }
  scenario.is_predicted = true;
}

}  // namespace driftgate::predict
