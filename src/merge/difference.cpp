#include "merge/difference.hpp"

#include <set>

namespace driftgate::merge {
namespace {

void collect_differences(const Json& from, const Json& to, const Schema& schema, const Path& path,
                         std::vector<Difference>& found) {
  if (from == to) return;
  const bool both = !from.is_null() && !to.is_null();
  const auto are = [&](Json::value_t type) {
    return (from.is_null() || from.type() == type) && (to.is_null() || to.type() == type);
  };
  // The schemas of custom resources do not describe metadata.
  const bool in_metadata = !path.empty() && is_one_of(path.back().field, {"metadata", "labels", "annotations"});

  if (are(Json::value_t::object) && (both || in_metadata || schema.has_free_keys())) {
    std::set<std::string> names;
    for (const Json* side : {&from, &to}) {
      for (const auto& [name, value] : map_at(*side, {})) names.insert(name);
    }
    for (const std::string& name : names) {
      collect_differences(at(from, {name}), at(to, {name}), schema.field(name), path + Step{.field = name}, found);
    }
  } else if (are(Json::value_t::array) && !schema.list_keys().empty()) {
    std::set<Json> seen;
    for (const Json* side : {&from, &to}) {
      for (const Json& element : list_at(*side, {})) {
        const Step step = element_step(element, schema);
        if (!seen.insert(step.key).second) continue;
        collect_differences(value_at(from, step), value_at(to, step), schema.element(), path + step, found);
      }
    }
  } else if (!are(Json::value_t::array) || !from.empty() || !to.empty()) {
    found.push_back({path, from, to});
  }
}

Json content_of(Json object) {
  if (!object.is_object()) return object;
  for (const char* field : {"apiVersion", "kind", "status"}) object.erase(field);
  object["metadata"] = {{"labels", at(object, {"metadata", "labels"})},
                        {"annotations", at(object, {"metadata", "annotations"})}};
  erase_at(object, {"metadata", "annotations", "deprecated.daemonset.template.generation"});
  return object;
}

}  // namespace

std::vector<Difference> differences(const Json& from, const Json& to, const Schema& schema) {
  std::vector<Difference> found;
  collect_differences(from, to, schema, {}, found);
  return found;
}

std::vector<Difference> object_differences(const Json& from, const Json& to, const Schema& schema) {
  return differences(content_of(from), content_of(to), schema);
}

}  // namespace driftgate::merge
