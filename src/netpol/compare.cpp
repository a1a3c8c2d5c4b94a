#include "netpol/compare.hpp"

#include <algorithm>

namespace driftgate::netpol {
namespace {

/// Above this many lines, looking for those that another one covers would take quadratic time.
constexpr size_t kMostFlowsToPrune = 300;

/// Takes off the box each hole that spans it on every axis but one, which leaves a box.
void cut_holes(Box& box, Regions& holes) {
  for (bool again = true; again && !box.empty();) {
    std::map<Axis, std::vector<ValueSet>> cuts;
    std::erase_if(holes, [&](const Region* hole) {
      if (!hole->shown.meets(box)) return true;
      std::vector<Axis> uncovered;
      for (const auto& [axis, values] : hole->shown.axes()) {
        if (!values.contains(box.on(axis))) uncovered.push_back(axis);
      }
      if (uncovered.empty()) uncovered.push_back(Axis::port());
      if (uncovered.size() > 1 || uncovered[0] == Axis::port_name()) return false;
      cuts[uncovered[0]].push_back(hole->shown.on(uncovered[0]));
      return true;
    });
    for (auto& [axis, values] : cuts) box.set(axis, box.on(axis) - ValueSet::union_of(std::move(values)));
    again = !cuts.empty();
  }
}

void note_port_name(const Box& box, Flow& flow) {
  for (const std::string& name : label_values(box.on(Axis::port_name())).names) flow.unresolved_ports.insert(name);
}

/// One line for the same two ends, and none that another has whole.
Flows condensed(Flows flows) {
  Flows merged;
  std::map<Box, size_t> by_ends;
  for (Flow& flow : flows) {
    Box ends = flow.box;
    ends.set(Axis::port(), any_port());
    const auto [place, is_new] =
        flow.except.empty() ? by_ends.emplace(ends, merged.size()) : std::pair(by_ends.end(), true);
    if (is_new) {
      merged.push_back(std::move(flow));
      continue;
    }
    Flow& same = merged[place->second];
    same.box.set(Axis::port(), same.box.on(Axis::port()) | flow.box.on(Axis::port()));
    same.unresolved_ports.merge(flow.unresolved_ports);
  }
  for (size_t i = merged.size() > kMostFlowsToPrune ? 0 : merged.size(); i-- > 0;) {
    const auto covers = [&](const Flow& wider) {
      return &wider != &merged[i] && wider.box.contains(merged[i].box) &&
             (wider.except == merged[i].except ||
              std::ranges::none_of(wider.except, [&](const Box& hole) { return hole.meets(merged[i].box); }));
    };
    if (std::ranges::any_of(merged, covers)) merged.erase(merged.begin() + static_cast<ptrdiff_t>(i));
  }
  return merged;
}

/// Works out, for one intent at a time, what `from` allows and `to` refuses.
class LossFinder {
 public:
  LossFinder(const Network& from, const Network& to, Intents excluded, Regions impossible)
      : from_(from),
        to_(to),
        excluded_(std::move(excluded)),
        impossible_(std::move(impossible)),
        search_(from.size() + to.size()) {}

  void add(const Intent& intent, End end) {
    Box box = intent.region->shown;
    Regions holes = holes_in(box, intent, end);
    cut_holes(box, holes);
    if (box.empty()) return;

    Flow flow{.end = end, .policy = intent.region->policy};
    ValueSet lost;
    // Pods with no other labels settle most ports, and only a few policies bear on them.
    const Box plain = box.plain(End::kFrom).plain(End::kTo);
    for (Box part : {plain, box}) {
      if (part.narrow(Axis::port(), any_port() - lost).empty()) break;
      const Conditions conditions = conditions_for(part, intent, end);
      while (const auto found = search_.find(part, conditions)) {
        if (lost.empty()) flow.witness = *found;
        lost = lost | found->on(Axis::port());
        part.narrow(Axis::port(), any_port() - lost);
      }
    }
    if (lost.empty()) return;

    flow.box = box.narrow(Axis::port(), lost);
    if (const Regions selecting = search_.deciding(to_.side(end).isolated, flow.box); selecting.size() == 1) {
      flow.box = flow.box & selecting.front()->shown;
    }
    flow.refused_by = search_.meeting(to_.side(end).isolated, flow.witness).front()->policy;
    for (const Intent& other : excluded_) {
      if (!other.reaches(end) || !other.region->shown.contains(flow.box)) continue;
      const auto meets = [&](const Region* hole) { return hole->shown.meets(flow.box); };
      if (std::ranges::count_if(other.holes, meets) == 1)
        flow.box = flow.box & (*std::ranges::find_if(other.holes, meets))->shown;
    }
    cut_holes(flow.box, holes);
    note_port_name(flow.box, flow);
    for (const Region* hole : holes) {
      if (hole->shown.on(Axis::port_name()).has("")) flow.except.push_back(flow.box & hole->shown);
      note_port_name(hole->shown, flow);
    }
    flows_.push_back(std::move(flow));
  }

  Flows take() { return condensed(std::move(flows_)); }

 private:
  /// What to take off the line. A policy for other labels could select these pods too, but naming each
  /// such overlap would bury the answer.
  Regions holes_in(const Box& box, const Intent& intent, End end) {
    Regions holes = search_.meeting(to_.side(end).granted, box.has_pod_labels(end) ? box.plain(end) : box);
    const Box own = box.has_pod_labels(intent.end) ? box.plain(intent.end) : box;
    const auto add = [&](const Regions& more) {
      std::ranges::copy_if(more, std::back_inserter(holes), [&](const Region* hole) { return hole->shown.meets(own); });
    };
    add(intent.holes);
    if (intent.by_isolation) add(search_.meeting(from_.side(intent.end).isolated, own));
    for (const Intent& other : excluded_) {
      const auto meets = [&](const Region* region) { return region->shown.meets(box); };
      if (other.reaches(end) && std::ranges::none_of(other.holes, meets)) add({other.region});
    }
    return holes;
  }

  Conditions conditions_for(const Box& box, const Intent& intent, End end) {
    Conditions conditions = {search_.denied_at(to_, end, box), Condition::inside({intent.region}),
                             Condition::outside(intent.holes), search_.allowed_at(from_, End::kFrom, box),
                             search_.allowed_at(from_, End::kTo, box)};
    if (intent.by_isolation)
      conditions.push_back(Condition::outside(search_.deciding(from_.side(intent.end).isolated, box)));
    conditions.push_back(Condition::outside(impossible_));
    for (const Intent& other : excluded_) {
      if (other.reaches(end)) conditions.push_back({{other.region}, other.holes});
    }
    return conditions;
  }

  const Network& from_;
  const Network& to_;
  Intents excluded_;
  Regions impossible_;  ///< Unlike `excluded_`, these do not show as exceptions.
  Search search_;
  Flows flows_;
};

/// A connection can only be lost with a rule that goes, or with a selection that comes.
Intents candidates_between(const Network& wider, const Network& narrower) {
  Intents intents;
  for (const End end : kEnds) {
    for (const Region& region : wider.side(end).granted.all()) {
      if (!narrower.side(end).granted.has(region)) intents.push_back({end, &region});
    }
    for (const Region& region : narrower.side(end).isolated.all()) {
      if (!wider.side(end).isolated.has(region)) intents.push_back({end, &region, {}, true});
    }
  }
  return intents;
}

}  // namespace

bool Intent::is_void() const {
  return std::ranges::any_of(holes, [&](const Region* hole) { return hole->shown.contains(region->shown); });
}

Intents intents_between(const Network& wider, const Network& narrower) {
  Search search(wider.size() + narrower.size());
  Intents intents = candidates_between(wider, narrower);
  for (Intent& intent : intents) {
    intent.holes = search.meeting(narrower.side(intent.end).granted, intent.region->shown);
    if (!intent.by_isolation) continue;
    std::ranges::copy(search.meeting(wider.side(intent.end).isolated, intent.region->shown),
                      std::back_inserter(intent.holes));
  }
  return intents;
}

Flows lost_between(const Network& from, const Network& to, const Intents& excluded) {
  LossFinder finder(from, to, excluded, {});
  for (const Intent& candidate : candidates_between(from, to)) finder.add(candidate, candidate.end);
  return finder.take();
}

Flows lost_within(const Box& box, const Network& from, const Network& to) {
  LossFinder finder(from, to, {}, {});
  for (Intent candidate : candidates_between(from, to)) {
    Region inside = *candidate.region;
    inside.shown = inside.shown & box;
    candidate.region = &inside;
    finder.add(candidate, candidate.end);
  }
  return finder.take();
}

Flows lost_of(const Intents& intents, const Network& from, const Network& to, bool own_end, const Regions& impossible) {
  LossFinder finder(from, to, {}, impossible);
  for (Intent intent : intents) {
    // What a selection refuses comes back by a rule as much as by the selection going.
    if (own_end) intent.by_isolation = false;
    finder.add(intent, intent.end);
    if (!own_end && intent.reaches(other(intent.end))) finder.add(intent, other(intent.end));
  }
  return finder.take();
}

}  // namespace driftgate::netpol
