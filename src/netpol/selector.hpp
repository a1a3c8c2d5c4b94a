#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "netpol/box.hpp"

namespace driftgate::netpol {

/// A label selector: for each key, the values that it lets through.
struct Selector {
  std::map<std::string, ValueSet> keys;

  bool matches(const Labels& labels) const;
  auto operator<=>(const Selector&) const = default;
};

/// Throws where the API server would refuse it. `where` names it in the error.
Selector parse_selector(const Json& selector, const std::string& where);
Selector selector_of(const Labels& labels);
Labels labels_at(const Json& object, Keys keys);

/// The labels of one kind that a box narrows at one end.
Selector selector_in(const Box& box, End end, Axis::Kind kind);

/// As kubectl spells it: `app=web,tier in (a,b),!canary`.
std::string to_string(const Selector& selector);
/// Label selectors that together match exactly the same. Nearly always one.
std::vector<Json> as_label_selectors(const Selector& selector);

/// Throws for a key that is not among `allowed`: a misspelt one would silently select everything.
void require_keys(const Json& map, const Strings& allowed, const std::string& where);
/// Throws where the value is neither a list nor absent.
const Json::array_t& require_list(const Json& map, const std::string& key, const std::string& where);

}  // namespace driftgate::netpol
