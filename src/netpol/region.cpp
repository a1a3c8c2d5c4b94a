#include "netpol/region.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/lists.hpp"
#include "netpol/selector.hpp"

namespace driftgate::netpol {
namespace {

auto content_of(const Region& region) { return std::tie(region.shown, region.resolved); }

/// The keys for which the region's pods must have one of some listed values.
std::map<std::string, Strings> required_labels(const Region& region, End end) {
  std::map<std::string, Strings> required;
  for (const auto& [axis, values] : region.shown.axes()) {
    if (axis.end == end && axis.kind == Axis::Kind::kPodLabel && values.is_bounded() && !values.has("")) {
      required[axis.key] = label_values(values).names;
    }
  }
  return required;
}

/// Calls `visit` with each entry whose key is among `wanted`.
template <typename Value, typename Visit>
void for_each_named(const std::map<std::string, Value>& entries, const NameSet& wanted, const Visit& visit) {
  if (wanted.all_but) {
    for (const auto& [name, value] : entries) visit(value);
    return;
  }
  for (const std::string& name : wanted.names) {
    if (const auto found = entries.find(name); found != entries.end()) visit(found->second);
  }
}

}  // namespace

std::vector<const Box*> Region::boxes() const {
  if (resolved.empty()) return {&shown};
  std::vector<const Box*> all;
  for (const Box& box : resolved) {
    if (!box.empty()) all.push_back(&box);
  }
  return all;
}

RegionSet::RegionSet(std::vector<Region> regions, End end) : regions_(std::move(regions)), end_(end) {
  std::erase_if(regions_, [](const Region& region) { return region.shown.empty(); });
  // File under the key with the most values: `app` tells policies apart, `release` does not.
  std::map<std::string, std::set<std::string>> values_of;
  for (const Region& region : regions_) {
    for (const auto& [key, values] : required_labels(region, end)) values_of[key].insert(values.begin(), values.end());
  }
  for (size_t i = 0; i < regions_.size(); ++i) {
    Shelf& shelf = by_namespace_[namespaces_in(regions_[i].shown.on(Axis::place(end))).names.at(0)];
    const auto required = required_labels(regions_[i], end);
    const auto best =
        std::ranges::max_element(required, {}, [&](const auto& label) { return values_of[label.first].size(); });
    if (best == required.end()) {
      shelf.unlabelled.push_back(i);
      continue;
    }
    for (const std::string& value : best->second) shelf.by_label[best->first][value].push_back(i);
  }
  ports_ = ValueSet::union_of(mapped(regions_, [](const Region& region) { return region.shown.on(Axis::port()); }));
  by_content_.resize(regions_.size());
  std::iota(by_content_.begin(), by_content_.end(), 0);
  std::ranges::sort(by_content_, {}, [&](size_t i) { return content_of(regions_[i]); });
}

bool RegionSet::has(const Region& region) const {
  return std::ranges::binary_search(by_content_, content_of(region), {},
                                    [&](size_t i) { return content_of(regions_[i]); });
}

void RegionSet::collect(const Shelf& shelf, const Box& box, Places& found, size_t& work) const {
  const auto take = [&](const Places& places) { found.insert(found.end(), places.begin(), places.end()); };
  take(shelf.unlabelled);
  if (!box.is_plain(end_)) {
    work += shelf.by_label.size();
    for (const auto& [key, by_value] : shelf.by_label)
      for_each_named(by_value, label_values(box.on({end_, Axis::Kind::kPodLabel, key})), take);
    return;
  }
  for (const auto& [key, values] : selector_in(box, end_, Axis::Kind::kPodLabel).keys) {
    if (const auto filed = shelf.by_label.find(key); filed != shelf.by_label.end())
      for_each_named(filed->second, label_values(values), take);
  }
}

Regions RegionSet::meeting(const Box& box, size_t& work) const {
  if (!ports_.meets(box.on(Axis::port()))) return {};
  Places found;
  for_each_named(by_namespace_, namespaces_in(box.on(Axis::place(end_))),
                 [&](const Shelf& shelf) { collect(shelf, box, found, work); });
  work += found.size();
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());

  Regions regions;
  for (const size_t i : found) {
    const auto meets = [&](const Box& part) { return !part.empty() && part.meets(box); };
    const Region& region = regions_[i];
    if (region.resolved.empty() ? meets(region.shown) : std::ranges::any_of(region.resolved, meets))
      regions.push_back(&region);
  }
  return regions;
}

Regions RegionSet::deciding(const Box& box, size_t& work) const {
  if (box.is_plain(end_)) return meeting(box, work);
  for (const Region* region : meeting(box.plain(end_), work)) {
    if (std::ranges::any_of(region->boxes(), [&](const Box* part) { return part->contains(box); })) return {region};
  }
  return meeting(box, work);
}

}  // namespace driftgate::netpol
