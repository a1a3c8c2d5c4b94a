#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "netpol/box.hpp"

namespace driftgate::netpol {

/// The connections that a policy isolates, or that one peer of one rule allows.
struct Region {
  Box shown;  ///< As the policy spells it.
  /// The same with what is known of namespace labels worked in; empty where that changes nothing.
  std::vector<Box> resolved;
  std::string policy;  ///< "namespace/name"
  size_t rule = 0;

  std::vector<const Box*> boxes() const;
};

using Regions = std::vector<const Region*>;

/// Regions, filed by the namespace and by a label of the pods that their policy selects.
class RegionSet {
 public:
  RegionSet() = default;
  RegionSet(std::vector<Region> regions, End end);

  const std::vector<Region>& all() const { return regions_; }
  /// Whether one matches the very same connections in the very same spelling.
  bool has(const Region& region) const;
  /// Those that may match a connection in `box`. Adds the number looked at to `work`.
  Regions meeting(const Box& box, size_t& work) const;
  /// One that matches every connection in `box`, where there is one; else those that may match some. Pods can have any
  /// further label, so all policies with label keys of their own meet a box, while few can contain it.
  Regions deciding(const Box& box, size_t& work) const;

 private:
  using Places = std::vector<size_t>;
  struct Shelf {
    Places unlabelled;
    std::map<std::string, std::map<std::string, Places>> by_label;
  };
  void collect(const Shelf& shelf, const Box& box, Places& found, size_t& work) const;

  std::vector<Region> regions_;
  End end_ = End::kFrom;
  std::map<std::string, Shelf> by_namespace_;
  Places by_content_;
  ValueSet ports_;  ///< Of all the regions together.
};

}  // namespace driftgate::netpol
