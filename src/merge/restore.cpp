#include "merge/restore.hpp"

#include <algorithm>

namespace driftgate::merge {
namespace {

class Restorer {
 public:
  Restorer(const Json& object, const std::function<bool(const Owner&)>& unwanted)
      : object_(object), unwanted_(unwanted) {}

  /// Null for a value that goes.
  Json value(const Json& live, const Json& manifest, const Schema& schema, const Path& path) const {
    if (live.is_null()) return manifest.is_array() && manifest.empty() ? live : manifest;
    if (manifest.is_null() && is_unwanted(path)) return nullptr;
    const bool same_shape = manifest.is_null() || (manifest.type() == live.type() && !schema.is_atomic_map());
    if (same_shape && live.is_object()) return map(live, manifest, schema, path);
    if (same_shape && live.is_array() && !schema.list_keys().empty()) return list(live, manifest, schema, path);
    if (same_shape && live.is_array() && schema.is_set()) return set(live, manifest, path);
    return manifest.is_null() ? live : manifest;
  }

 private:
  bool is_unwanted(const Path& path) const {
    std::vector<Owner> owners = owners_of(object_, path);
    // As in server-side apply, an element goes with its owner, whoever has added to it.
    if (path.back().is_element()) std::erase_if(owners, [](const Owner& owner) { return !owner.whole; });
    if (owners.empty() && is_scale_field(path)) return true;
    return !owners.empty() && std::ranges::all_of(owners, unwanted_);
  }

  static bool is_bookkeeping(const Path& path, const std::string& name) {
    if (path.empty()) return name == "status";
    return path.size() == 1 && path[0].field == "metadata" && name != "labels" && name != "annotations";
  }

  Json map(const Json& live, const Json& manifest, const Schema& schema, const Path& path) const {
    Json names = live;
    if (manifest.is_object()) names.update(manifest);
    Json restored = live;
    for (const auto& [name, either] : map_at(names, {})) {
      if (is_bookkeeping(path, name)) continue;
      Json field = value(at(live, {name}), at(manifest, {name}), schema.field(name), path + Step{.field = name});
      if (!field.is_null()) {
        restored[name] = std::move(field);
      } else if (!at(live, {name}).is_null()) {
        restored.erase(name);
      }
    }
    return restored;
  }

  Json list(const Json& live, const Json& manifest, const Schema& schema, const Path& path) const {
    Json restored = Json::array();
    for (const Json& element : live) {
      const Step step = element_step(element, schema);
      // A chart may list a variable twice, and then either copy is as shipped.
      const bool as_shipped = std::ranges::count(list_at(manifest, {}), element) > 0;
      Json kept = as_shipped ? element : value(element, value_at(manifest, step), schema.element(), path + step);
      if (!kept.is_null()) restored.push_back(std::move(kept));
    }
    for (const Json& element : list_at(manifest, {})) {
      if (value_at(live, element_step(element, schema)).is_null()) restored.push_back(element);
    }
    return restored;
  }

  Json set(const Json& live, const Json& manifest, const Path& path) const {
    Json::array_t restored = list_at(manifest, {});
    for (const Json& member : live) {
      if (std::ranges::count(restored, member) == 0 && !is_unwanted(path + Step{.key = member}))
        restored.push_back(member);
    }
    return std::ranges::is_permutation(restored, list_at(live, {})) ? live : Json(restored);
  }

  const Json& object_;
  const std::function<bool(const Owner&)>& unwanted_;
};

}  // namespace

Json restore(const Json& live, const Json& manifest, const Schema& schema,
             const std::function<bool(const Owner&)>& unwanted) {
  return Restorer(live, unwanted).value(live, manifest, schema, {});
}

}  // namespace driftgate::merge
