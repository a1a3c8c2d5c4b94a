#include "merge/schema.hpp"

#include "base/error.hpp"

namespace driftgate {
namespace {

void drop_descriptions(Json& node) {
  if (!node.is_structured()) return;
  if (at(node, {"description"}).is_string()) node.erase("description");
  for (Json& child : node) drop_descriptions(child);
}

}  // namespace

Schema::Schema(std::shared_ptr<const Json> definitions, const Json& declared)
    : definitions_(std::move(definitions)), declared_(&declared), type_(&declared) {
  const Json::array_t& wrapped = list_at(declared, {"allOf"});
  const std::string reference = text_at(wrapped.empty() ? declared : wrapped.front(), {"$ref"});
  if (!reference.empty()) type_ = &at(*definitions_, {reference.substr(reference.rfind('/') + 1)});
}

Schema Schema::of_kind(const std::shared_ptr<const Json>& definitions, const std::string& group,
                       const std::string& version, const std::string& kind) {
  const Json wanted = {{"group", group}, {"version", version}, {"kind", kind}};
  for (const auto& [name, definition] : map_at(*definitions, {})) {
    for (const Json& served : list_at(definition, {"x-kubernetes-group-version-kind"})) {
      if (served != wanted) continue;
      Schema schema(definitions, definition);
      schema.built_in_ = name.starts_with("io.k8s.api.") || name.starts_with("io.k8s.apiextensions-apiserver.");
      return schema;
    }
  }
  return {};
}

const Json& Schema::property(std::string_view name) const {
  static const Json none;
  if (!is_known()) return none;
  const Json& own = at(*declared_, {name});
  return own.is_null() ? at(*type_, {name}) : own;
}

Schema Schema::field(const std::string& name) const {
  const Json& named = at(property("properties"), {name});
  const Json& found = named.is_object() ? named : property("additionalProperties");
  return found.is_object() ? Schema(definitions_, found) : Schema();
}

Schema Schema::element() const {
  return property("items").is_object() ? Schema(definitions_, property("items")) : Schema();
}

bool Schema::has_free_keys() const { return property("additionalProperties").is_object(); }

bool Schema::is_atomic_map() const { return property("x-kubernetes-map-type") == "atomic"; }

Strings Schema::list_keys() const {
  Strings keys = strings_at(property("x-kubernetes-list-map-keys"), {});
  if (keys.empty() && !merge_key().empty()) keys.push_back(merge_key());
  return keys;
}

const Json& Schema::default_value() const { return property("default"); }

bool Schema::has_patch_strategy(std::string_view strategy) const {
  return contains(text_at(property("x-kubernetes-patch-strategy"), {}), strategy);
}

std::string Schema::merge_key() const { return text_at(property("x-kubernetes-patch-merge-key"), {}); }

std::shared_ptr<const Json> parse_definitions(std::string_view document) {
  const auto skip_paths = [](int depth, Json::parse_event_t event, const Json& parsed) {
    return depth != 1 || event != Json::parse_event_t::key || parsed == "components";
  };
  Json parsed = Json::parse(document, skip_paths, false);
  if (!at(parsed, {"components", "schemas"}).is_object()) throw Error("the server's OpenAPI document is damaged");
  Json& definitions = parsed["components"]["schemas"];
  drop_descriptions(definitions);
  return std::make_shared<const Json>(std::move(definitions));
}

}  // namespace driftgate
