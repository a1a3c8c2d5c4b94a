#pragma once

#include <compare>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace driftgate::netpol {

/// A set of strings, as intervals in their natural order. Labels, namespaces, addresses and ports are all
/// encoded as strings (see values.hpp), so that one algebra serves every side of a connection.
class ValueSet {
 public:
  /// Empty.
  ValueSet() = default;

  static ValueSet all() { return from(""); }
  static ValueSet from(std::string first);
  /// Up to but without `end`.
  static ValueSet between(std::string first, std::string end);
  static ValueSet only(const std::string& value) { return between(value, value + '\0'); }
  static ValueSet union_of(std::vector<ValueSet> sets);

  bool empty() const { return edges_.empty(); }
  bool is_bounded() const { return edges_.size() % 2 == 0; }
  bool has(const std::string& value) const;
  bool contains(const ValueSet& other) const;
  bool meets(const ValueSet& other) const;

  ValueSet operator&(const ValueSet& other) const;
  ValueSet operator|(const ValueSet& other) const;
  ValueSet operator-(const ValueSet& other) const;

  /// Where membership changes, in order; the first edge starts an interval.
  const Strings& edges() const { return edges_; }
  /// Adds [first, end), which must lie at or past the last edge. An empty `end` is unbounded.
  void append(const std::string& first, const std::string& end);

  auto operator<=>(const ValueSet&) const = default;

 private:
  template <typename Keep>
  ValueSet combine(const ValueSet& other, Keep keep) const;
  /// How many edges are at or before `value`.
  size_t rank(const std::string& value) const;

  Strings edges_;
};

}  // namespace driftgate::netpol
