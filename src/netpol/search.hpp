#pragma once

#include <optional>
#include <vector>

#include "netpol/network.hpp"

namespace driftgate::netpol {

/// A demand on a connection, in the shape of one side of a network: it passes if it is in no region of
/// `isolated` or in one of `granted`.
struct Condition {
  Regions isolated;
  Regions granted;
  bool must_pass = true;

  static Condition outside(Regions regions) { return {.isolated = std::move(regions)}; }
  static Condition inside(Regions regions) { return {.isolated = std::move(regions), .must_pass = false}; }
};

using Conditions = std::vector<Condition>;

/// A part of `box` that has all its connections outside `holes`, and may have more.
Box hull_outside(const Box& box, const Regions& holes);

/// Finds connections that meet conditions. That is NP-hard in general, so the work is bounded: past
/// the bound every method throws.
class Search {
 public:
  /// `size` is the number of regions involved; the bound grows with it.
  explicit Search(size_t size);

  /// A box within `box` whose every connection meets all the conditions, if there is any such connection.
  std::optional<Box> find(const Box& box, const Conditions& conditions);

  Regions meeting(const RegionSet& regions, const Box& box);
  /// As RegionSet::deciding.
  Regions deciding(const RegionSet& regions, const Box& box);
  Condition allowed_at(const Network& network, End end, const Box& box);
  Condition denied_at(const Network& network, End end, const Box& box);

 private:
  struct Open;
  using LookUp = Regions (RegionSet::*)(const Box&, size_t&) const;
  Regions look_up(LookUp how, const RegionSet& regions, const Box& box);
  std::optional<Box> descend(const Box& box, std::vector<Open> open);
  std::optional<Box> branch(Box box, const Axis& axis, const std::vector<Open>& open);
  void spend(size_t steps);

  size_t steps_left_;
  size_t steps_left_for_one_ = 0;
};

}  // namespace driftgate::netpol
