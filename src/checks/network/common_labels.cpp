#include "traffic/networks.hpp"

namespace driftgate::checks::network {
namespace {

/// Of one label: its value now, and after the upgrade.
using Renamings = std::map<std::string, std::pair<std::string, std::string>>;

bool mentions_label(const netpol::Policy& policy, const std::string& key) {
  for (const auto& [end, rules] : policy.rules) {
    for (const netpol::PolicyRule& rule : rules) {
      if (std::ranges::any_of(rule.peers, [&](const netpol::Peer& peer) { return peer.pods.keys.contains(key); }))
        return true;
    }
  }
  return policy.pods.keys.contains(key);
}

/// Visits each map of pod labels: those of a template, and those that a policy matches.
void for_pod_labels(Json& value, bool in_selector, const std::function<void(Json&)>& visit) {
  if (!value.is_structured()) return;
  for (const auto& [name, part] : value.items()) {
    if (name == "labels" || (in_selector && name == "matchLabels")) {
      visit(part);
    } else {
      for_pod_labels(part, name == "podSelector", visit);
    }
  }
}

/// Only a label that no other policy asks about, and whose old value no pod or policy of the release keeps.
Renamings common_renamings(const traffic::Networks& networks) {
  Renamings renamings;
  for (const traffic::Relabelling& workload : traffic::relabellings(networks)) {
    for (const auto& [key, values] : workload.changed.keys) {
      if (workload.before.contains(key) && workload.after.contains(key))
        renamings[key] = {workload.before.at(key), workload.after.at(key)};
    }
  }
  std::erase_if(renamings, [&](const auto& renaming) {
    const std::string& key = renaming.first;
    bool is_mixed = std::ranges::any_of(networks.surroundings.objects.policies,
                                        [&](const netpol::Policy& policy) { return mentions_label(policy, key); });
    for (const ReleaseObject& object : networks.scenario.objects) {
      if (!kube::is_network_policy(object.live) && pod_template(object.live).is_null()) continue;
      for (const auto& [version, stranger] : {std::pair(&*object.live, renaming.second.second),
                                              {&traffic::after_version(object), renaming.second.first}}) {
        Json spec = at(*version, {"spec"});
        for_pod_labels(spec, false,
                       [&, &value = stranger](const Json& labels) { is_mixed |= text_at(labels, {key}) == value; });
        is_mixed |= kube::is_network_policy(*version) && contains(to_text(spec), R"("key":)" + to_text(key));
      }
    }
    return is_mixed;
  });
  return renamings;
}

}  // namespace

std::shared_ptr<const Scenario> without_common_relabelling(const traffic::Networks& networks) {
  const Renamings renamings = common_renamings(networks);
  if (renamings.empty()) return nullptr;
  const auto steady = std::make_shared<Scenario>(networks.scenario);
  for (ReleaseObject& object : steady->objects) {
    if (!object.upgrade || !object.upgrade->after->contains("spec")) continue;
    for_pod_labels(object.upgrade->after.edit()["spec"], false, [&](Json& labels) {
      for (const auto& [key, values] : renamings) {
        if (text_at(labels, {key}) == values.second) labels[key] = values.first;
      }
    });
  }
  return steady;
}

}  // namespace driftgate::checks::network
