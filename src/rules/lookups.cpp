#include "rules/lookups.hpp"

#include "traffic/label_changes.hpp"

namespace driftgate::rules {

std::shared_ptr<const traffic::Networks> Lookups::networks(const Scenario& scenario, Remarks& remarks, bool always) {
  // Alternatives are compared with the first Scenario, so only that one may widen what they all share.
  const bool widens = always && !is_read_everywhere_ && networks_.size() == 1 && networks_.contains(&scenario);
  if (widens || (!has_tried_surroundings_ && (always || traffic::connections_are_at_stake(scenario, policy)))) {
    has_tried_surroundings_ = true;
    is_read_everywhere_ = always || traffic::reach_of(scenario).value_or(traffic::Reach{}).is_everywhere;
    networks_.clear();
    std::vector<Skipped> skipped;
    remarks.attempt(
        [&] { surroundings_.push_back(traffic::surroundings_of(cluster, scenario, policy, always, skipped)); });
    // An added or routine label is reason enough to compare connections, but not to list what that leaves out.
    const auto matters = [](const ReleaseObject& one) {
      return traffic::policy_changes(one) || !traffic::label_changes(one).lost.empty();
    };
    if (!always && std::ranges::none_of(scenario.objects, matters)) skipped.clear();
    for (const Skipped& check : skipped) {
      if (std::ranges::count(remarks.skipped, check.check, &Skipped::check) == 0) remarks.skipped.push_back(check);
    }
  }
  if (surroundings_.empty()) return nullptr;
  if (networks_.try_emplace(&scenario).second) {
    traffic::compare_connections(
        remarks, [&] { networks_[&scenario] = std::make_shared<traffic::Networks>(scenario, surroundings_.back()); });
  }
  return networks_[&scenario];
}

const predict::InstalledChart& Lookups::installed(Remarks& remarks) {
  if (!installed_) installed_ = predict::compare_installed(cluster.api(), inputs, state.ledger, redactor, remarks);
  return *installed_;
}

const world::Worlds& Lookups::worlds(const Scenario& scenario) {
  if (!neighbours_) neighbours_ = std::make_unique<world::Neighbours>(cluster, redactor);
  auto& known = worlds_[&scenario];
  if (!known) known = std::make_unique<const world::Worlds>(scenario, *neighbours_);
  return *known;
}

}  // namespace driftgate::rules
