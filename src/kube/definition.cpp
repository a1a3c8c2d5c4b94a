#include "kube/definition.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"

namespace driftgate::kube {
namespace {

bool keeps_unknown(const Json& schema) { return flag_at(schema, {"x-kubernetes-preserve-unknown-fields"}); }

const Json& nothing() {
  static const Json none;
  return none;
}

const Json& open_schema() {
  static const Json schema = {{"x-kubernetes-preserve-unknown-fields", true}};
  return schema;
}

/// Of the fields of a map that have no schema of their own. Null where they are pruned.
const Json& other_fields(const Json& schema) {
  const Json& others = at(schema, {"additionalProperties"});
  if (others.is_object()) return others;
  return others == true || keeps_unknown(schema) ? open_schema() : nothing();
}

/// Null where the field is pruned. `is_top` is for the object itself.
const Json& field_schema(const Json& schema, const std::string& name, bool is_top) {
  if ((is_top || flag_at(schema, {"x-kubernetes-embedded-resource"})) &&
      is_one_of(name, {"apiVersion", "kind", "metadata"}))
    return open_schema();
  const Json& own = at(schema, {"properties", name});
  return own.is_null() ? other_fields(schema) : own;
}

const Json& item_schema(const Json& schema) {
  const Json& items = at(schema, {"items"});
  return items.is_null() || keeps_unknown(schema) ? open_schema() : items;
}

std::string below(const std::string& path, const std::string& name) { return path.empty() ? name : path + "." + name; }

bool prunes_more(const Json& before, const Json& after, bool is_top) {
  if (before.is_null() || before == after || after == open_schema()) return false;
  if (after.is_null()) return true;
  for (const Json* schema : {&before, &after}) {
    for (const auto& [name, unused] : map_at(*schema, {"properties"})) {
      if (prunes_more(field_schema(before, name, is_top), field_schema(after, name, is_top), false)) return true;
    }
  }
  return prunes_more(other_fields(before), other_fields(after), false) ||
         (after.contains("items") && prunes_more(item_schema(before), item_schema(after), false));
}

bool is_default(const Json& value, const Json& schema) {
  const Json& given = at(schema, {"default"});
  if (!given.is_object() || !value.is_object()) return given == value;
  return std::ranges::all_of(map_at(value, {}), [&](const auto& field) {
    return at(given, {field.first}) == field.second ||
           is_default(field.second, at(schema, {"properties", field.first}));
  });
}

void collect_pruned(const Json& value, const Json& schema, const Json& former, const std::string& path,
                    std::set<std::string>& found) {
  for (const Json& item : list_at(value, {}))
    collect_pruned(item, item_schema(schema), item_schema(former), path + "[*]", found);
  for (const auto& [name, field] : map_at(value, {})) {
    const Json& own = field_schema(schema, name, path.empty());
    const Json& had = field_schema(former, name, path.empty());
    if (!own.is_null()) {
      collect_pruned(field, own, had, below(path, name), found);
    } else if (!field.is_null() && !is_default(field, had)) {
      found.insert(below(path, name));
    }
  }
}

bool has_type(const Json& value, const std::string& type) {
  if (type == "integer") return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
  return type.empty() || type == value.type_name();
}

/// What the server measures: a number itself, or the characters, items or fields of anything else.
Json measure_of(const Json& value) {
  if (value.is_number()) return value;
  if (!value.is_string()) return value.size();
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  return std::ranges::count_if(value.get_ref<const std::string&>(), starts_character);
}

std::string unmet_bound(const Json& value, const Json& schema) {
  const std::string keyword = value.is_number()   ? "imum"
                              : value.is_string() ? "Length"
                              : value.is_array()  ? "Items"
                                                  : "Properties";
  const std::string verb = value.is_number() ? "must be " : "must have a length of ";
  const Json measure = measure_of(value);
  if (const Json& least = at(schema, {"min" + keyword}); least.is_number()) {
    const bool is_open = value.is_number() && flag_at(schema, {"exclusiveMinimum"});
    if (is_open ? measure <= least : measure < least) return verb + (is_open ? "above " : "at least ") + to_text(least);
  }
  if (const Json& most = at(schema, {"max" + keyword}); most.is_number()) {
    const bool is_open = value.is_number() && flag_at(schema, {"exclusiveMaximum"});
    if (is_open ? measure >= most : measure > most) return verb + (is_open ? "below " : "at most ") + to_text(most);
  }
  return "";
}

std::string unmet_demand(const Json& value, const Json& schema) {
  if (const std::string type = text_at(schema, {"type"}); !has_type(value, type)) return "must be of type " + type;
  const Json::array_t& choices = list_at(schema, {"enum"});
  if (!choices.empty() && std::ranges::count(choices, value) == 0)
    return "must be one of " + join_some(mapped(choices, [](const Json& choice) { return plain_text(choice); }), 6);
  return unmet_bound(value, schema);
}

/// Only the items of a list with keys have an earlier self. Null for any other.
Json earlier_item(const Json& item, const Json& old, const Json& schema) {
  const Strings keys = strings_at(schema, {"x-kubernetes-list-map-keys"});
  for (const Json& other : list_at(old, {})) {
    const auto is_same = [&](const std::string& key) { return at(item, {key}) == at(other, {key}); };
    if (!keys.empty() && std::ranges::all_of(keys, is_same)) return other;
  }
  return nullptr;
}

std::optional<Violation> find_violation(const Json& value, const Json& old, const Json& schema,
                                        const std::string& path) {
  if (value.is_null() || schema.is_null() || value == old) return std::nullopt;
  if (std::string demand = unmet_demand(value, schema); !demand.empty()) return Violation{path, std::move(demand)};
  for (const std::string& name : strings_at(schema, {"required"})) {
    const Json& own = at(schema, {"properties", name});
    const bool is_set = !at(value, {name}).is_null() || (value.contains(name) && flag_at(own, {"nullable"}));
    if (value.is_object() && !is_set && !own.contains("default")) return Violation{below(path, name), "is required"};
  }
  for (const auto& [name, field] : map_at(value, {})) {
    if (auto found =
            find_violation(field, at(old, {name}), field_schema(schema, name, path.empty()), below(path, name)))
      return found;
  }
  for (const Json& item : list_at(value, {})) {
    if (auto found = find_violation(item, earlier_item(item, old, schema), item_schema(schema), path + "[*]"))
      return found;
  }
  return std::nullopt;
}

std::string api_version_of(const Json& crd, const Json& version) {
  return text_at(crd, {"spec", "group"}) + "/" + text_at(version, {"name"});
}

}  // namespace

bool is_definition(const ObjectRef& ref) { return ref.is("apiextensions.k8s.io", "CustomResourceDefinition"); }

bool defines(const Json& crd, const ObjectRef& ref) {
  return ref.is(text_at(crd, {"spec", "group"}), text_at(crd, {"spec", "names", "kind"}));
}

const Json& defined_version(const Json& crd, const std::string& api_version) {
  for (const Json& version : list_at(crd, {"spec", "versions"})) {
    if (api_version_of(crd, version) == api_version) return version;
  }
  return nothing();
}

Strings versions_with(const Json& crd, std::string_view flag) {
  Strings found;
  for (const Json& version : list_at(crd, {"spec", "versions"})) {
    if (flag_at(version, {flag})) found.push_back(api_version_of(crd, version));
  }
  return found;
}

const Json& defined_schema(const Json& crd, const std::string& api_version) {
  const Json& schema = at(defined_version(crd, api_version), {"schema", "openAPIV3Schema"});
  return schema.is_null() || flag_at(crd, {"spec", "preserveUnknownFields"}) ? open_schema() : schema;
}

bool may_prune_more(const Json& before, const Json& after) { return prunes_more(before, after, true); }

std::set<std::string> pruned_fields(const Json& object, const Json& schema, const Json& former) {
  std::set<std::string> found;
  collect_pruned(object, schema, former, "", found);
  return found;
}

void restore_pruned(Json& stored, const Json& sent, const Json& schema) {
  if (stored.is_array() && sent.is_array() && stored.size() == sent.size()) {
    for (size_t i = 0; i < sent.size(); ++i) restore_pruned(stored[i], sent[i], item_schema(schema));
  }
  if (!stored.is_object()) return;
  for (const auto& [name, field] : map_at(sent, {})) {
    const Json& own = field_schema(schema, name, false);
    if (field.is_null() || own.is_null()) continue;
    if (stored.contains(name)) {
      restore_pruned(stored[name], field, own);
    } else {
      stored[name] = field;
    }
  }
}

std::optional<Violation> first_violation(const Json& object, const Json& old, const Json& schema) {
  return find_violation(object, old, schema, "");
}

}  // namespace driftgate::kube
