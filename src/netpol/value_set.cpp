#include "netpol/value_set.hpp"

#include <algorithm>

namespace driftgate::netpol {

ValueSet ValueSet::from(std::string first) {
  ValueSet set;
  set.edges_.push_back(std::move(first));
  return set;
}

ValueSet ValueSet::between(std::string first, std::string end) {
  ValueSet set;
  if (first < end) set.edges_ = {std::move(first), std::move(end)};
  return set;
}

ValueSet ValueSet::union_of(std::vector<ValueSet> sets) {
  // In pairs, so that many small sets cost n log n.
  for (size_t step = 1; step < sets.size(); step *= 2) {
    for (size_t i = 0; i + step < sets.size(); i += 2 * step) sets[i] = sets[i] | sets[i + step];
  }
  return sets.empty() ? ValueSet() : std::move(sets.front());
}

void ValueSet::append(const std::string& first, const std::string& end) {
  if (!edges_.empty() && edges_.back() == first) {
    edges_.pop_back();
  } else {
    edges_.push_back(first);
  }
  if (!end.empty()) edges_.push_back(end);
}

size_t ValueSet::rank(const std::string& value) const {
  return static_cast<size_t>(std::ranges::upper_bound(edges_, value) - edges_.begin());
}

bool ValueSet::has(const std::string& value) const { return rank(value) % 2 == 1; }

bool ValueSet::contains(const ValueSet& other) const {
  for (size_t i = 0; i < other.edges_.size(); i += 2) {
    const size_t next = rank(other.edges_[i]);
    if (next % 2 == 0) return false;
    if (next < edges_.size() && (i + 1 == other.edges_.size() || edges_[next] < other.edges_[i + 1])) return false;
  }
  return true;
}

bool ValueSet::meets(const ValueSet& other) const {
  if (other.edges_.size() > edges_.size()) return other.meets(*this);
  for (size_t i = 0; i < other.edges_.size(); i += 2) {
    const size_t next = rank(other.edges_[i]);
    if (next % 2 == 1) return true;
    if (next < edges_.size() && (i + 1 == other.edges_.size() || edges_[next] < other.edges_[i + 1])) return true;
  }
  return false;
}

template <typename Keep>
ValueSet ValueSet::combine(const ValueSet& other, Keep keep) const {
  ValueSet result;
  const Strings& ours = edges_;
  const Strings& theirs = other.edges_;
  for (size_t i = 0, j = 0; i < ours.size() || j < theirs.size();) {
    const std::string& edge = j == theirs.size() || (i < ours.size() && ours[i] < theirs[j]) ? ours[i] : theirs[j];
    if (i < ours.size() && ours[i] == edge) ++i;
    if (j < theirs.size() && theirs[j] == edge) ++j;
    if (keep(i % 2 == 1, j % 2 == 1) == result.is_bounded()) result.edges_.push_back(edge);
  }
  return result;
}

ValueSet ValueSet::operator&(const ValueSet& other) const {
  return combine(other, [](bool ours, bool theirs) { return ours && theirs; });
}

ValueSet ValueSet::operator|(const ValueSet& other) const {
  return combine(other, [](bool ours, bool theirs) { return ours || theirs; });
}

ValueSet ValueSet::operator-(const ValueSet& other) const {
  return combine(other, [](bool ours, bool theirs) { return ours && !theirs; });
}

}  // namespace driftgate::netpol
