#include "netpol/search.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"

namespace driftgate::netpol {
namespace {

using Boxes = std::vector<const Box*>;

// A step is one look at one box: about 0.1 microseconds.
constexpr size_t kStepsForOneSearch = 5'000'000;
constexpr size_t kStepsInAll = 10'000'000;
constexpr size_t kStepsPerRegion = 3'000;

Boxes boxes_of(const Regions& regions) {
  Boxes boxes;
  for (const Region* region : regions) std::ranges::copy(region->boxes(), std::back_inserter(boxes));
  return boxes;
}

/// Drops the boxes that miss `box`. If one contains it, the rest no longer matter.
bool settle(Boxes& boxes, const Box& box) {
  std::erase_if(boxes, [&](const Box* candidate) { return !candidate->meets(box); });
  if (std::ranges::none_of(boxes, [&](const Box* candidate) { return candidate->contains(box); })) return false;
  boxes.clear();
  return true;
}

/// Takes off the box each hole that spans it on every axis but one, which leaves a box. Splitting along each of them in
/// turn would take quadratic time.
Box without_slabs(Box box, const Boxes& holes) {
  std::map<Axis, std::vector<ValueSet>> slabs;
  for (const Box* hole : holes) {
    const auto is_open = [&](const auto& side) { return !side.second.contains(box.on(side.first)); };
    if (std::ranges::count_if(hole->axes(), is_open) != 1) continue;
    const auto& [axis, values] = *std::ranges::find_if(hole->axes(), is_open);
    slabs[axis].push_back(values);
  }
  for (auto& [axis, values] : slabs) box.set(axis, box.on(axis) - ValueSet::union_of(std::move(values)));
  return box;
}

/// The values on an axis that the same boxes match, by those boxes.
std::map<std::vector<size_t>, ValueSet> classes_on(const Axis& axis, const ValueSet& values, const Boxes& boxes,
                                                   size_t& work) {
  Strings edges = values.edges();
  for (const Box* box : boxes) std::ranges::copy(box->on(axis).edges(), std::back_inserter(edges));
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

  std::vector<std::vector<size_t>> members(edges.size());
  for (size_t index = 0; index < boxes.size() && work < kStepsForOneSearch; ++index) {
    const Strings& own = boxes[index]->on(axis).edges();
    for (size_t i = 0; i < own.size(); i += 2) {
      auto edge = std::ranges::lower_bound(edges, own[i]);
      for (; edge != edges.end() && (i + 1 == own.size() || *edge < own[i + 1]); ++edge, ++work) {
        members[static_cast<size_t>(edge - edges.begin())].push_back(index);
      }
    }
  }
  std::map<std::vector<size_t>, ValueSet> classes;
  for (size_t i = 0; i < edges.size(); ++i) {
    if (values.has(edges[i])) classes[std::move(members[i])].append(edges[i], i + 1 < edges.size() ? edges[i + 1] : "");
  }
  work += edges.size();
  return classes;
}

}  // namespace

/// A condition that the current box does not decide yet.
struct Search::Open {
  Boxes isolating;
  Boxes granting;
  bool isolated = false;
  bool must_pass = true;

  /// Whether the box passes, if all of it does the same.
  std::optional<bool> passes(const Box& box) {
    isolated = isolated || settle(isolating, box);
    if (!isolated && isolating.empty()) return true;
    if (settle(granting, box)) return true;
    return isolated && granting.empty() ? std::optional(false) : std::nullopt;
  }
};

Box hull_outside(const Box& box, const Regions& holes) { return without_slabs(box, boxes_of(holes)); }

Search::Search(size_t size) : steps_left_(kStepsInAll + (kStepsPerRegion * size)) {}

void Search::spend(size_t steps) {
  if (steps > steps_left_ || steps > steps_left_for_one_) {
    throw Error("the NetworkPolicies overlap in too many ways to be compared exactly",
                "Select pods by fewer distinct label keys, or compare fewer policies at once.");
  }
  steps_left_ -= steps;
  steps_left_for_one_ -= steps;
}

Regions Search::look_up(LookUp how, const RegionSet& regions, const Box& box) {
  size_t work = box.axes().size();
  Regions found = (regions.*how)(box, work);
  steps_left_for_one_ = kStepsForOneSearch;
  spend(work);
  return found;
}

Regions Search::meeting(const RegionSet& regions, const Box& box) { return look_up(&RegionSet::meeting, regions, box); }

Regions Search::deciding(const RegionSet& regions, const Box& box) {
  return look_up(&RegionSet::deciding, regions, box);
}

Condition Search::allowed_at(const Network& network, End end, const Box& box) {
  Condition condition{.isolated = deciding(network.side(end).isolated, box)};
  if (!condition.isolated.empty()) condition.granted = deciding(network.side(end).granted, box);
  return condition;
}

Condition Search::denied_at(const Network& network, End end, const Box& box) {
  Condition condition = allowed_at(network, end, box);
  condition.must_pass = false;
  return condition;
}

std::optional<Box> Search::find(const Box& box, const Conditions& conditions) {
  if (box.empty()) return std::nullopt;
  std::vector<Open> open;
  for (const Condition& condition : conditions) {
    open.push_back({boxes_of(condition.isolated), boxes_of(condition.granted), false, condition.must_pass});
  }
  steps_left_for_one_ = kStepsForOneSearch;
  return descend(box, std::move(open));
}

std::optional<Box> Search::descend(const Box& box, std::vector<Open> open) {
  std::vector<Open> undecided;
  for (Open& condition : open) {
    spend(box.axes().size() + (3 * (condition.isolating.size() + condition.granting.size())));
    const auto passes = condition.passes(box);
    if (passes && *passes != condition.must_pass) return std::nullopt;
    if (!passes) undecided.push_back(std::move(condition));
  }
  if (undecided.empty()) return box;
  for (const Open& condition : undecided) {
    if (!condition.must_pass || !condition.granting.empty()) continue;
    const Box rest = without_slabs(box, condition.isolating);
    if (rest != box) return rest.empty() ? std::nullopt : descend(rest, std::move(undecided));
  }

  // Split where a box is nearest to being decided, in the condition that has the fewest.
  const Axis* chosen = nullptr;
  std::pair<size_t, size_t> least;
  for (const Open& condition : undecided) {
    for (const Boxes* boxes : {&condition.granting, &condition.isolating}) {
      for (const Box* candidate : *boxes) {
        const auto is_open = [&](const auto& side) { return !side.second.contains(box.on(side.first)); };
        const std::pair cost(static_cast<size_t>(std::ranges::count_if(candidate->axes(), is_open)), boxes->size());
        if (chosen != nullptr && cost >= least) continue;
        least = cost;
        chosen = &std::ranges::find_if(candidate->axes(), is_open)->first;
      }
    }
  }
  return branch(box, *chosen, undecided);
}

std::optional<Box> Search::branch(Box box, const Axis& axis, const std::vector<Open>& open) {
  // Boxes that take all of this axis go down every branch; the others only down their own.
  std::vector<Open> common = open;
  Boxes dividing;
  std::vector<std::pair<size_t, Boxes Open::*>> homes;
  for (size_t i = 0; i < common.size(); ++i) {
    for (Boxes Open::* list : {&Open::isolating, &Open::granting}) {
      std::erase_if(common[i].*list, [&](const Box* candidate) {
        if (candidate->on(axis).contains(box.on(axis))) return false;
        dividing.push_back(candidate);
        homes.emplace_back(i, list);
        return true;
      });
    }
  }
  size_t work = 0;
  const auto classes = classes_on(axis, box.on(axis), dividing, work);
  spend(work);

  // The class that no box singles out comes first, and gives the plainest answer.
  for (const auto& [members, values] : classes) {
    std::vector<Open> narrowed = common;
    for (const size_t member : members)
      (narrowed[homes[member].first].*homes[member].second).push_back(dividing[member]);
    box.set(axis, values);
    if (auto found = descend(box, std::move(narrowed))) return found;
  }
  return std::nullopt;
}

}  // namespace driftgate::netpol
