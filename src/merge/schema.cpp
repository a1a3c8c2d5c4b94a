#include "merge/schema.hpp"

#include "base/error.hpp"

namespace driftgate::merge {
namespace {

/// The document's `components` with every description emptied. The rest is most of the document, and parsing
/// it would be most of the work of a run.
std::string bare_components(std::string_view document) {
  std::string kept;
  int depth = 0;
  bool inside = false;
  for (size_t i = 0; i < document.size();) {
    if (document[i] != '"') {
      const char c = document[i++];
      depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      if (inside) kept += c;
      if (inside && c == '}' && depth == 1) break;
      continue;
    }
    const std::string_view word = document.substr(i, past_json_string(document, i) - i);
    i += word.size();
    inside = inside || (depth == 1 && word == R"("components")");
    if (inside) kept += kept.ends_with(R"("description":)") ? R"("")" : word;
  }
  return "{" + kept + "}";
}

}  // namespace

Schema::Schema(std::shared_ptr<const Json> definitions, const Json& declared)
    : definitions_(std::move(definitions)), declared_(&declared), type_(&declared) {
  const Json::array_t& wrapped = list_at(declared, {"allOf"});
  const std::string reference = text_at(wrapped.empty() ? declared : wrapped.front(), {"$ref"});
  if (reference.empty()) return;
  type_name_ = reference.substr(reference.rfind('/') + 1);
  type_ = &at(*definitions_, {type_name_});
}

Schema Schema::of_kind(const std::shared_ptr<const Json>& definitions, const std::string& group,
                       const std::string& version, const std::string& kind) {
  const Json wanted = {{"group", group}, {"version", version}, {"kind", kind}};
  for (const auto& [name, definition] : map_at(*definitions, {})) {
    for (const Json& served : list_at(definition, {"x-kubernetes-group-version-kind"})) {
      if (served != wanted) continue;
      Schema schema(definitions, definition);
      schema.type_name_ = name;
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

bool Schema::is_set() const {
  const Json& type = property("x-kubernetes-list-type");
  return type.is_null() ? has_patch_strategy("merge") && merge_key().empty() : type == "set";
}

const Json& Schema::default_value() const { return property("default"); }

Json Schema::defaults() const {
  Json found = Json::object();
  for (const auto& [name, declared] : map_at(property("properties"), {})) {
    if (!is_blank(at(declared, {"default"}))) found[name] = declared["default"];
  }
  return found;
}

bool Schema::prunes(const std::string& name) const {
  return !property("properties").empty() && !field(name).is_known() &&
         property("x-kubernetes-preserve-unknown-fields") != true;
}

bool Schema::has_patch_strategy(std::string_view strategy) const {
  return contains(text_at(property("x-kubernetes-patch-strategy"), {}), strategy);
}

std::string Schema::merge_key() const { return text_at(property("x-kubernetes-patch-merge-key"), {}); }

std::shared_ptr<const Json> parse_definitions(std::string_view document) {
  Json parsed = parse_json_or_null(bare_components(document));
  if (!at(parsed, {"components", "schemas"}).is_object()) throw Error("the server's OpenAPI document is damaged");
  return std::make_shared<const Json>(std::move(parsed["components"]["schemas"]));
}

}  // namespace driftgate::merge
