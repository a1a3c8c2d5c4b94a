#include "plan/recheck.hpp"

#include <set>

#include "helm/release.hpp"
#include "merge/difference.hpp"
#include "merge/path.hpp"
#include "plan/stored.hpp"
#include "predict/objects.hpp"

namespace driftgate::plan {
namespace {

/// Whether a field conflicts, or goes when the chart drops it, depends on who owns it.
std::set<std::string> owners_of(const Json& object) {
  std::set<std::string> owners;
  for (const Json& entry : list_at(object, {"metadata", "managedFields"})) {
    if (text_at(entry, {"subresource"}) == "status") continue;
    Json fields = map_at(entry, {"fieldsV1"});
    fields.erase("f:status");
    if (!fields.empty()) owners.insert(text_at(entry, {"manager"}) + text_at(entry, {"operation"}) + to_text(fields));
  }
  return owners;
}

bool is_left_alone(const ReleaseObject& object, const merge::Difference& change) {
  const auto value_in = [&](const Json& version) -> const Json& { return merge::value_at(version, change.path); };
  return !change.from.is_null() && !change.to.is_null() && value_in(object.shipped).is_null() &&
         value_in(object.target).is_null() && value_in(object.expected()) == change.from;
}

bool has_changed(const ReleaseObject& object, const Json& live, Counted counted) {
  const auto counts = [&](const merge::Difference& change) {
    return counted == Counted::kEveryField || !is_left_alone(object, change);
  };
  return owners_of(object.live) != owners_of(live) ||
         at(object.live, {"metadata", "deletionTimestamp"}) != at(live, {"metadata", "deletionTimestamp"}) ||
         std::ranges::any_of(merge::object_differences(object.live, live, object.schema), counts);
}

/// Those that the upgrade would create are read too: someone may have made one meanwhile.
std::optional<std::string> changed_object(kube::Cluster& cluster, const Scenario& scenario, Counted counted) {
  std::vector<const ReleaseObject*> objects;
  std::vector<kube::ApiRequest> requests;
  for (const ReleaseObject& object : scenario.objects) {
    if (object.ref.name.empty() || !cluster.serves(object.ref)) continue;
    objects.push_back(&object);
    requests.push_back({.path = cluster.path_of(object.ref)});
  }
  const std::vector<kube::ApiResponse> responses = cluster.api().send_all(requests);
  for (size_t i = 0; i < objects.size(); ++i) {
    const ReleaseObject& object = *objects[i];
    const kube::ApiResponse& response = responses[i];
    if (object.hook && object.live.is_null() && response.lacks_right()) continue;  // Nor could the plan read it.
    std::string name = scenario.name_of(object.ref);
    if (!response.ok() && !response.not_found()) throw response.error("read " + name + " again");
    const Json live =
        predict::sealed(response.ok() ? response.body : Json(), text_at(object.live, {"metadata", "uid"}));
    if (has_changed(object, live, counted)) return name;
  }
  return std::nullopt;
}

bool have_decisions_changed(kube::ApiClient& api, const Planned& planned) {
  const Subject& subject = planned.scenario.subject;
  State state = state_of(subject, read_state_config_map(api, subject), api.now());
  state.enter_installation(subject.installation);
  State planned_on = planned.state;
  std::erase_if(planned_on.acceptances, [](const Acceptance& one) { return one.signature.by == kAcceptedForOneRun; });
  const Json now = as_json(state);
  const Json then = as_json(planned_on);
  // A hold that another run has stored can be about a version that this one never saw.
  const auto withheld = [](const Json& stored) { return at(stored, {"held", "withheld"}); };
  return at(now, {"hold"}) != at(then, {"hold"}) || at(now, {"acceptances"}) != at(then, {"acceptances"}) ||
         withheld(now) != withheld(then);
}

}  // namespace

std::optional<std::string> changed_since(kube::Cluster& cluster, const Planned& planned, Counted counted) {
  const Scenario& scenario = planned.scenario;
  if (auto name = changed_object(cluster, scenario, counted)) return name;
  const helm::Release release = helm::read_release_of(cluster.api(), scenario.subject);
  if (release.last().revision != scenario.last_revision || release.deployed.revision != scenario.subject.revision ||
      release.installation() != scenario.subject.installation)
    return "the release";
  if (have_decisions_changed(cluster.api(), planned)) return "driftgate's state";
  return std::nullopt;
}

}  // namespace driftgate::plan
