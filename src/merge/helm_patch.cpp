#include "merge/helm_patch.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"

namespace driftgate::merge {
namespace {

/// The three versions of one value.
struct Versions {
  const Json& shipped;
  const Json& target;
  const Json& live;
};

Json patch_map(const Versions& map, const Schema& schema, bool retain_keys);

Json merge_keys(const Json& list, const std::string& key) {
  Json keys = Json::array();
  for (const Json& element : list_at(list, {})) {
    if (!element.is_object() || !element.contains(key)) throw Error("an element of a list has no `" + key + "`");
    keys.push_back(element[key]);
  }
  return keys;
}

/// The element of `list` that answers to keys[index]. Elements with the same key pair up in order.
const Json& counterpart(const Json& keys, size_t index, const Json& list, const std::string& key) {
  static const Json none;
  auto earlier = std::count(keys.begin(), keys.begin() + static_cast<ptrdiff_t>(index), keys[index]);
  for (const Json& element : list_at(list, {})) {
    if (at(element, {key}) == keys[index] && earlier-- == 0) return element;
  }
  return none;
}

/// Helm sorts a list before it compares it, in a way that reverses elements with the same key. That decides which
/// copy of a variable wins.
Json with_copies_reversed(Json list, const std::string& key) {
  if (!list.is_array()) return list;
  std::map<Json, std::vector<Json>> copies;
  for (const Json& element : list) copies[at(element, {key})].push_back(element);
  for (Json& element : list) {
    std::vector<Json>& left = copies[at(element, {key})];
    element = std::move(left.back());
    left.pop_back();
  }
  return list;
}

void patch_keyed_list(const std::string& name, const Versions& given, const Schema& schema, Json& patch) {
  const std::string key = schema.merge_key();
  const Json shipped = with_copies_reversed(given.shipped, key);
  const Json target = with_copies_reversed(given.target, key);
  const Json live = with_copies_reversed(given.live, key);
  const Versions list{shipped, target, live};
  const Json target_keys = merge_keys(list.target, key);
  const Json shipped_keys = merge_keys(list.shipped, key);

  std::multimap<ptrdiff_t, Json> by_first_place;
  for (size_t i = 0; i < target_keys.size(); ++i) {
    const Versions element{counterpart(target_keys, i, list.shipped, key), list.target[i],
                           counterpart(target_keys, i, list.live, key)};
    Json change = element.live.is_null()
                      ? element.target
                      : patch_map(element, schema.element(), schema.has_patch_strategy("retainKeys"));
    // Helm folds a change into the deletion of another copy, and the server deletes them all.
    const auto copies = [&](const Json& keys) { return std::count(keys.begin(), keys.end(), target_keys[i]); };
    if (change.empty() || copies(shipped_keys) > copies(target_keys)) continue;
    change[key] = target_keys[i];
    by_first_place.emplace(std::find(target_keys.begin(), target_keys.end(), target_keys[i]) - target_keys.begin(),
                           std::move(change));
  }
  for (auto& [place, change] : by_first_place) patch[name].push_back(std::move(change));
  for (size_t i = 0; i < shipped_keys.size(); ++i) {
    if (counterpart(shipped_keys, i, list.target, key).is_null()) {
      patch[name].push_back({{"$patch", "delete"}, {key, shipped_keys[i]}});
    }
  }
  if (!patch.contains(name) && target_keys == merge_keys(list.live, key)) return;
  for (const Json& value : target_keys) patch["$setElementOrder/" + name].push_back({{key, value}});
}

void patch_scalar_list(const std::string& name, const Versions& list, Json& patch) {
  const auto lacks = [](const Json& values, const Json& value) {
    return std::find(values.begin(), values.end(), value) == values.end();
  };
  for (const Json& value : list.target) {
    if (lacks(list.live, value)) patch[name].push_back(value);
  }
  for (const Json& value : list_at(list.shipped, {})) {
    if (lacks(list.target, value)) patch["$deleteFromPrimitiveList/" + name].push_back(value);
  }
  if (list.target != list.live && !list.target.empty()) patch["$setElementOrder/" + name] = list.target;
}

void patch_field(const std::string& name, const Versions& field, const Schema& schema, Json& patch) {
  if (field.target.is_object() && field.live.is_object() && !schema.has_patch_strategy("replace")) {
    Json change = patch_map(field, schema, schema.has_patch_strategy("retainKeys"));
    if (!change.empty()) patch[name] = std::move(change);
  } else if (field.target.is_array() && field.live.is_array() && schema.has_patch_strategy("merge")) {
    if (schema.merge_key().empty()) return patch_scalar_list(name, field, patch);
    patch_keyed_list(name, field, schema, patch);
  } else if (field.target != field.live) {
    patch[name] = field.target;
  }
}

Json patch_map(const Versions& map, const Schema& schema, bool retain_keys) {
  Json patch = Json::object();
  Json retained = Json::array();
  for (const auto& [name, value] : map_at(map.target, {})) {
    patch_field(name, {at(map.shipped, {name}), value, at(map.live, {name})}, schema.field(name), patch);
    if (!value.is_null()) retained.push_back(name);
  }
  for (const auto& [name, value] : map_at(map.shipped, {})) {
    if (!map.target.contains(name)) patch[name] = nullptr;
  }
  if (retain_keys && !retained.empty() && (!patch.empty() || map.live.size() > retained.size())) {
    patch["$retainKeys"] = retained;
  }
  return patch;
}

}  // namespace

Json strategic_merge_patch(const Json& shipped, const Json& target, const Json& live, const Schema& schema) {
  return patch_map({shipped, target, live}, schema, false);
}

Json json_merge_patch(const Json& from, const Json& to) {
  Json patch = Json::object();
  for (const auto& [name, value] : map_at(to, {})) {
    const Json& before = at(from, {name});
    if (before == value && from.contains(name)) continue;
    patch[name] = before.is_object() && value.is_object() ? json_merge_patch(before, value) : value;
  }
  for (const auto& [name, value] : map_at(from, {})) {
    if (!to.contains(name)) patch[name] = nullptr;
  }
  return patch;
}

}  // namespace driftgate::merge
