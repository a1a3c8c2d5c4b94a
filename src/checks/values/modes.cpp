#include "checks/values/modes.hpp"

#include <set>

namespace driftgate {
namespace {

/// A map that only one side has is told key by key up to this size, and as a whole beyond it.
constexpr size_t kMostLeavesTold = 12;

void collect_hidden(const Json& kept, const Json& fresh, const ValueKey& key, std::vector<HiddenDefault>& found) {
  if (kept == fresh) return;
  const Json& either = kept.is_null() ? fresh : kept;
  const bool small_map =
      (kept.is_null() || fresh.is_null()) && !map_at(either, {}).empty() && leaf_keys(either).size() <= kMostLeavesTold;
  if (!small_map && !(kept.is_object() && fresh.is_object())) return found.push_back({key, kept, fresh});
  std::set<std::string> names;
  for (const Json* side : {&kept, &fresh}) {
    for (const auto& [name, value] : map_at(*side, {})) names.insert(name);
  }
  for (const std::string& name : names) {
    collect_hidden(at(kept, {name}), at(fresh, {name}), key + Strings{name}, found);
  }
}

/// Helm copies a chart's globals into each subchart. They are told once, where they are set.
bool is_copied_global(const HiddenDefault& hidden, const Defaults& defaults, const Json& kept, const Json& fresh) {
  const ValueKey& key = hidden.key;
  const auto global = std::ranges::find(key, "global");
  if (global == key.end() || std::ranges::count(defaults.subcharts, ValueKey(key.begin(), global)) == 0) return false;
  if (hidden.kept.empty() && hidden.fresh.empty()) return true;
  for (auto parent = key.begin(); parent != global; ++parent) {
    ValueKey source(key.begin(), parent);
    source.insert(source.end(), global, key.end());
    if (has_key(kept, source) || has_key(fresh, source)) return true;
  }
  return false;
}

/// Null and an empty map both set nothing.
bool same_setting(const Json& a, const Json& b) {
  const auto unset = [](const Json& value) { return value.is_null() || value == Json::object(); };
  return a == b || (unset(a) && unset(b));
}

/// Whether the values set this key, or put something other than a map in its way.
bool settles(const Json& values, ValueKey key) {
  if (has_key(values, key)) return true;
  while (!key.empty() && !has_key(values, key)) key.pop_back();
  return !key.empty() && !value_under(values, key).is_object();
}

}  // namespace

std::vector<HiddenDefault> hidden_defaults(const Json& stored, const Json& overrides, const Defaults& defaults) {
  const Json kept = overlaid(overlaid(defaults.of_subcharts, map_at(stored, {})), map_at(overrides, {}));
  const Json fresh = overlaid(defaults.all, map_at(overrides, {}));
  std::vector<HiddenDefault> found;
  collect_hidden(kept, fresh, {}, found);
  std::erase_if(found, [&](const HiddenDefault& hidden) { return is_copied_global(hidden, defaults, kept, fresh); });
  return found;
}

std::vector<ValueKey> replaced_overrides(const Json& overrides, const Json& given) {
  std::vector<ValueKey> keys = leaf_keys(overrides);
  std::erase_if(keys, [&](const ValueKey& key) {
    const Json& value = value_under(overrides, key);
    return value == Json::object() || !settles(given, key) || same_setting(value, value_under(given, key));
  });
  return keys;
}

std::vector<ValueKey> lost_overrides(const Json& overrides, const Json& given, const Json& defaults) {
  std::vector<ValueKey> keys = leaf_keys(overrides);
  std::erase_if(keys, [&](const ValueKey& key) {
    const Json& value = value_under(overrides, key);
    return value == Json::object() || settles(given, key) || same_setting(value, value_under(defaults, key));
  });
  return keys;
}

std::map<std::string, std::string> departures_from(const Json& intended, const Json& stored, const Json& overrides,
                                                   const Json& defaults) {
  const Json actual = overlaid(stored, map_at(overrides, {}));
  std::map<std::string, std::string> departures;
  for (const ValueKey& key : leaf_keys(intended)) {
    const Json& wanted = value_under(intended, key);
    if (wanted == Json::object() || same_setting(wanted, value_under(actual, key))) continue;
    departures[key_text(key)] = settles(overrides, key) ? "differs" : "missing";
  }
  for (const ValueKey& key : lost_overrides(overrides, intended, defaults)) departures[key_text(key)] = "extra";
  return departures;
}

}  // namespace driftgate
