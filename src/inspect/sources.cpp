#include "inspect/sources.hpp"

namespace driftgate {

std::shared_ptr<const Networks> Sources::networks(const Scenario& scenario, Remarks& remarks, bool always) {
  if (!has_tried_surroundings_ && (always || connections_are_at_stake(scenario, policy))) {
    has_tried_surroundings_ = true;
    remarks.attempt([&] { surroundings_ = surroundings_of(cluster, scenario, policy, remarks.skipped); });
  }
  if (!surroundings_) return nullptr;
  if (networks_.try_emplace(&scenario).second) {
    compare_connections(remarks, [&] { networks_[&scenario] = std::make_shared<Networks>(scenario, *surroundings_); });
  }
  return networks_[&scenario];
}

const InstalledChart& Sources::installed(Remarks& remarks) {
  if (!installed_) installed_ = compare_installed(cluster.api(), inputs, state.ledger, redactor, remarks);
  return *installed_;
}

const OutsidePods& Sources::outside_pods(const Scenario& scenario, const std::string& namespace_name) {
  if (!pods_.contains(namespace_name)) pods_[namespace_name] = read_outside_pods(cluster, scenario, namespace_name);
  return pods_[namespace_name];
}

}  // namespace driftgate
