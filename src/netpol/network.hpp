#pragma once

#include <memory>
#include <set>
#include <vector>

#include "netpol/facts.hpp"
#include "netpol/region.hpp"

namespace driftgate::netpol {

/// The policies at one end. That end allows a connection if no policy isolates it, or a rule grants it.
struct Side {
  RegionSet isolated;
  RegionSet granted;
};

/// What a set of policies means. A connection is allowed when both of its ends allow it.
class Network {
 public:
  Network(const std::vector<Policy>& policies, std::shared_ptr<const Facts> facts);

  const Side& side(End end) const { return end == End::kFrom ? egress_ : ingress_; }
  const Facts& facts() const { return *facts_; }
  const std::shared_ptr<const Facts>& shared_facts() const { return facts_; }
  size_t size() const;

  /// Whether any policy selects pods by this label.
  bool asks_about(const std::string& key) const { return pod_keys_.contains(key); }

 private:
  std::shared_ptr<const Facts> facts_;
  Side egress_;
  Side ingress_;
  std::set<std::string> pod_keys_;
};

/// The pods that a policy selects, at one end.
Box pods_at(End end, const std::string& namespace_name, const Selector& pods);

}  // namespace driftgate::netpol
