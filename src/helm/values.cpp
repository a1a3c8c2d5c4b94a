#include "helm/values.hpp"

namespace driftgate {
namespace {

void collect_leaves(const Json& values, const ValueKey& key, std::vector<ValueKey>& leaves) {
  for (const auto& [name, value] : map_at(values, {})) {
    if (map_at(value, {}).empty()) {
      leaves.push_back(key + Strings{name});
    } else {
      collect_leaves(value, key + Strings{name}, leaves);
    }
  }
}

}  // namespace

std::string key_text(const ValueKey& key) {
  return join(mapped(key, [&](const std::string& name) { return replace_all(name, ".", "\\."); }), ".");
}

const Json& value_under(const Json& values, const ValueKey& key) {
  const Json* value = &values;
  for (const std::string& name : key) value = &at(*value, {name});
  return *value;
}

bool has_key(const Json& values, const ValueKey& key) {
  return key.empty() || value_under(values, {key.begin(), key.end() - 1}).contains(key.back());
}

std::vector<ValueKey> leaf_keys(const Json& values) {
  std::vector<ValueKey> leaves;
  collect_leaves(values, {}, leaves);
  return leaves;
}

Json overlaid(Json base, const Json& top) {
  if (!base.is_object() || !top.is_object()) return top;
  for (const auto& [key, value] : top.items()) base[key] = overlaid(at(base, {key}), value);
  return base;
}

}  // namespace driftgate
