#include "netpol/selector.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace driftgate::netpol {
namespace {

constexpr size_t kMostShownValues = 4;

std::string label_text(const Json& value, const std::string& where) {
  if (!value.is_string() && !value.is_null()) throw Error(where + ": a label's value must be a string", "Quote it.");
  return value.is_null() ? "" : plain_text(value);
}

ValueSet requirement_values(const Json& requirement, const std::string& where) {
  require_keys(requirement, {"key", "operator", "values"}, where);
  std::vector<ValueSet> listed;
  for (const Json& value : require_list(requirement, "values", where))
    listed.push_back(label_is(label_text(value, where)));
  const std::string operation = text_at(requirement, {"operator"});
  if (!is_one_of(operation, {"In", "NotIn", "Exists", "DoesNotExist"})) {
    throw Error(where + ": unknown operator `" + operation + "`", "Use In, NotIn, Exists or DoesNotExist.");
  }
  if (text_at(requirement, {"key"}).empty()) throw Error(where + ": an expression has no key");
  if (operation.ends_with("In") == listed.empty()) {
    throw Error(where + ": " + operation + (listed.empty() ? " needs values" : " takes no values"));
  }
  if (operation == "In") return ValueSet::union_of(std::move(listed));
  if (operation == "NotIn") return ValueSet::all() - ValueSet::union_of(std::move(listed));
  return operation == "Exists" ? label_present() : label_absent();
}

std::string requirement_text(const std::string& key, const ValueSet& set) {
  const auto [all_but, names] = label_values(set);
  const bool may_be_absent = set.has("");
  if (names.empty()) return may_be_absent ? "!" + key : key;
  const std::string listed = names.size() == 1
                                 ? (all_but ? "!=" : "=") + names.front()
                                 : (all_but ? " notin (" : " in (") + join_some(names, kMostShownValues) + ")";
  if (all_but) return may_be_absent ? key + listed : key + "," + key + listed;
  return may_be_absent ? "(!" + key + " or " + key + listed + ")" : key + listed;
}

void require(Json& selector, const std::string& key, const std::string& operation, const Strings& values = {}) {
  if (operation == "In" && values.size() == 1) {
    selector["matchLabels"][key] = values.front();
    return;
  }
  Json expression = {{"key", key}, {"operator", operation}};
  if (!values.empty()) expression["values"] = values;
  selector["matchExpressions"].push_back(std::move(expression));
}

}  // namespace

void require_keys(const Json& map, const Strings& allowed, const std::string& where) {
  if (!map.is_null() && !map.is_object()) throw Error(where + " must be a map");
  for (const auto& [key, value] : map_at(map, {})) {
    if (is_listed(key, allowed)) continue;
    const auto likely = nearest_word(key, allowed);
    throw Error(where + ": unknown field `" + key + "`" + (likely ? "; did you mean `" + *likely + "`?" : ""),
                "Its fields are: " + join(allowed, ", ") + ".");
  }
}

const Json::array_t& require_list(const Json& map, const std::string& key, const std::string& where) {
  const Json& value = at(map, {key});
  if (!value.is_null() && !value.is_array()) throw Error(where + "." + key + " must be a list");
  return list_at(value, {});
}

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(keys, [&](const auto& key) {
    const auto label = labels.find(key.first);
    return key.second.contains(label == labels.end() ? label_absent() : label_is(label->second));
  });
}

Selector parse_selector(const Json& selector, const std::string& where) {
  require_keys(selector, {"matchLabels", "matchExpressions"}, where);
  const Json& labels = at(selector, {"matchLabels"});
  if (!labels.is_null() && !labels.is_object()) throw Error(where + ".matchLabels must be a map");
  Selector parsed;
  for (const auto& [key, value] : map_at(labels, {})) parsed.keys[key] = label_is(label_text(value, where));
  for (const Json& requirement : require_list(selector, "matchExpressions", where)) {
    const ValueSet values = requirement_values(requirement, where);
    ValueSet& so_far = parsed.keys.emplace(text_at(requirement, {"key"}), ValueSet::all()).first->second;
    so_far = so_far & values;
  }
  return parsed;
}

Selector selector_of(const Labels& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.keys[key] = label_is(value);
  return selector;
}

Labels labels_at(const Json& object, Keys keys) {
  Labels labels;
  for (const auto& [key, value] : map_at(object, keys)) labels[key] = value.is_null() ? "" : plain_text(value);
  return labels;
}

Selector selector_in(const Box& box, End end, Axis::Kind kind) {
  Selector selector;
  for (const auto& [axis, values] : box.axes()) {
    if (axis.end == end && axis.kind == kind) selector.keys[axis.key] = values;
  }
  return selector;
}

std::string to_string(const Selector& selector) {
  Strings parts;
  for (const auto& [key, values] : selector.keys) parts.push_back(requirement_text(key, values));
  return join(parts, ",");
}

std::vector<Json> as_label_selectors(const Selector& selector) {
  std::vector<Json> alternatives(1, Json::object());
  for (const auto& [key, set] : selector.keys) {
    const auto [all_but, names] = label_values(set);
    std::vector<Json> next;
    for (const Json& so_far : alternatives) {
      if (all_but) {
        Json& one = next.emplace_back(so_far);
        if (!set.has("")) require(one, key, "Exists");
        if (!names.empty()) require(one, key, "NotIn", names);
        continue;
      }
      if (set.has("")) require(next.emplace_back(so_far), key, "DoesNotExist");
      if (!names.empty()) require(next.emplace_back(so_far), key, "In", names);
    }
    alternatives = std::move(next);
  }
  return alternatives;
}

}  // namespace driftgate::netpol
