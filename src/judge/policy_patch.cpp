#include "judge/policy_patch.hpp"

#include <algorithm>

#include "judge/patches.hpp"
#include "judge/relabelling.hpp"

namespace driftgate {
namespace {

using Change = ConnectionChange::Kind;

netpol::Network network_of_one(const Json& policy, const ReleaseObject& object, const Networks& networks) {
  std::vector<netpol::Policy> policies;
  if (!policy.is_null()) policies.push_back(netpol::parse_policy(policy, object.ref.namespace_name));
  return {policies, networks.live.shared_facts()};
}

}  // namespace

PolicyPatch::PolicyPatch(const Snapshot& snapshot, const Networks& networks, const ReleaseObject& object)
    : snapshot_(snapshot),
      networks_(networks),
      object_(object),
      patched_(network_of_one(object.live, object, networks)),
      unpatched_(network_of_one(unpatched_version(object), object, networks)),
      opened_(netpol::intents_between(patched_, unpatched_)),
      closed_(netpol::intents_between(unpatched_, patched_)) {}

bool PolicyPatch::applies_to(const Snapshot& snapshot, const ReleaseObject& object) {
  return object.ref.is("networking.k8s.io", "NetworkPolicy") && snapshot.surroundings &&
         snapshot.surroundings->readable.contains(object.ref.namespace_name);
}

/// A pod could have the labels that the patch names and those of some unrelated policy too. Unless such a pod
/// is known, what that policy does to it is the chart's own change, and no loss of the patch.
std::vector<netpol::Region> PolicyPatch::unlikely_pods(const netpol::Network& later) const {
  std::vector<netpol::Region> unlikely;
  netpol::Search search(later.size());
  std::set<netpol::Box> seen;
  for (const netpol::Intents* intents : {&opened_, &closed_}) {
    for (const netpol::Intent& intent : *intents) {
      for (const netpol::End end : netpol::kEnds) {
        const netpol::Box named = intent.region->shown.only_end(end);
        if (!named.has_pod_labels(end) || !seen.insert(named).second) continue;
        for (const netpol::Region* selected : search.meeting(later.side(end).isolated, named)) {
          const bool is_unrelated = selected->policy != intent.region->policy && !named.contains(selected->shown) &&
                                    !selected->shown.meets(later.plain(named, end));
          const netpol::Box both = named & selected->shown;
          if (is_unrelated && later.facts().workloads_at(both, end).empty()) unlikely.push_back({both});
        }
      }
    }
  }
  return unlikely;
}

bool PolicyPatch::note_loss(const netpol::Network& later, ConnectionFate& fate) const {
  const std::vector<netpol::Region> unlikely = unlikely_pods(later);
  netpol::Regions ruled_out;
  for (const netpol::Region& region : unlikely) ruled_out.push_back(&region);
  const netpol::Flows cut = netpol::lost_of(opened_, networks_.live, later, false, ruled_out);
  const netpol::Flows reopened = netpol::lost_of(closed_, later, networks_.live, true, ruled_out);

  fate.lost = connection_changes(Change::kCut, cut, later, snapshot_);
  std::ranges::move(connection_changes(Change::kOpened, reopened, later, snapshot_), std::back_inserter(fate.lost));
  for (const netpol::Flows* flows : {&cut, &reopened}) {
    for (const netpol::Flow& flow : *flows)
      fate.unresolved_ports.insert(flow.unresolved_ports.begin(), flow.unresolved_ports.end());
  }
  for (const netpol::Flow& flow : cut) {
    if (flow.refused_by != flow.policy) fate.undone_by = "NetworkPolicy " + flow.refused_by;
  }
  fate.keep =
      netpol::keep_flows(cut, networks_.live, later, object_.ref.name, snapshot_.subject.namespace_name, ruled_out);
  if (!reopened.empty()) {
    fate.keep.obstacles.push_back(list_connections(fate.lost, Change::kOpened) +
                                  ": policies only add up, so no added one can keep a connection closed");
  }
  return !fate.lost.empty();
}

/// The policies may keep the patch while the pods that it was for get other labels.
bool PolicyPatch::note_relabelled_loss(ConnectionFate& fate) const {
  for (const Relabelling& workload : relabellings(snapshot_, networks_)) {
    for (const netpol::Intent& intent : opened_) {
      for (const netpol::End end : netpol::kEnds) {
        if (intent.by_isolation || intent.is_void()) continue;
        const netpol::Flows cut = relabelled_flows(snapshot_, networks_, workload, end, true, intent.region->shown);
        if (cut.empty()) continue;
        std::ranges::move(connection_changes(Change::kCut, cut, networks_.after, snapshot_),
                          std::back_inserter(fate.lost));
        fate.undone_by = "the new labels of " + workload.object->ref.describe(snapshot_.subject.namespace_name);
      }
    }
  }
  if (!fate.lost.empty()) {
    fate.keep.obstacles = {list_connections(fate.lost, Change::kCut) +
                           ": the pods get other labels, which a rule written now would allow too early"};
  }
  return !fate.lost.empty();
}

ConnectionFate PolicyPatch::fate() const {
  ConnectionFate fate;
  if (note_loss(networks_.after, fate) || note_relabelled_loss(fate)) return fate;
  fate.by_rollback =
      snapshot_.status == ReleaseStatus::kStuck && note_loss(network_of(snapshot_, rolled_back_version), fate);
  if (fate.by_rollback) return fate;

  // What a rollback to the shipped manifest would lose is what the patch is good for.
  const bool has_effect = note_loss(network_of(snapshot_, unpatched_version), fate);
  fate.lost_on_failure = has_effect && snapshot_.subject.upgrade.flags.rolls_back;
  if (!fate.lost_on_failure) fate.keep = {};
  fate.unresolved_ports.clear();
  fate.kept = std::exchange(fate.lost, {});
  for (ConnectionChange& change : fate.kept)
    change.kind = change.kind == Change::kCut ? Change::kKeptOpen : Change::kKeptClosed;
  return fate;
}

PolicyPatches policy_patches(const Snapshot& snapshot, const std::optional<Networks>& networks) {
  PolicyPatches patches;
  if (!networks) return patches;
  for (const ReleaseObject& object : snapshot.objects) {
    if (object.ref.is("networking.k8s.io", "NetworkPolicy") &&
        std::ranges::any_of(find_patches(snapshot, object), &Patch::is_in_spec)) {
      patches.try_emplace(&object, snapshot, *networks, object);
    }
  }
  return patches;
}

}  // namespace driftgate
