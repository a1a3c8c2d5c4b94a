#include "model/object.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/yaml.hpp"

namespace driftgate::inline model {
namespace {

/// Helm goes by the field alone, whatever the kind.
bool is_list_of_objects(const Json& document) { return document.contains("items"); }

void flatten_into(Json document, const std::string& name, std::vector<Json>& objects) {
  const std::string kind = text_at(document, {"kind"});
  if (is_list_of_objects(document)) {
    for (Json item : list_at(document, {"items"})) {
      if (item.is_object() && text_at(item, {"kind"}).empty() && text_at(item, {"apiVersion"}).empty()) {
        item["kind"] = kind.ends_with("List") ? kind.substr(0, kind.size() - 4) : kind;
        item["apiVersion"] = at(document, {"apiVersion"});
      }
      flatten_into(std::move(item), name, objects);
    }
    return;
  }
  if (kind.empty() || text_at(document, {"apiVersion"}).empty() || !at(document, {"metadata"}).is_object()) {
    throw Error(name + ": object " + std::to_string(objects.size() + 1) + " lacks apiVersion, kind or metadata");
  }
  objects.push_back(std::move(document));
}

}  // namespace

std::string ObjectRef::group() const {
  const size_t slash = api_version.find('/');
  return slash == std::string::npos ? "" : api_version.substr(0, slash);
}

std::string ObjectRef::describe(const std::string& home) const {
  return kind + " " + (namespace_name.empty() || namespace_name == home ? "" : namespace_name + "/") + name;
}

ObjectRef reference_to(const Json& object) {
  return {text_at(object, {"apiVersion"}), text_at(object, {"kind"}), text_at(object, {"metadata", "namespace"}),
          text_at(object, {"metadata", "name"})};
}

Json as_json(const ObjectRef& ref) {
  return {{"apiVersion", ref.api_version}, {"kind", ref.kind}, {"namespace", ref.namespace_name}, {"name", ref.name}};
}

std::vector<Json> parse_manifest(std::string_view manifest, const std::string& name, bool* had_lists, size_t* room) {
  std::vector<Json> objects;
  for (Json& document : parse_yaml_documents(manifest, name, room)) {
    if (had_lists != nullptr && is_list_of_objects(document)) *had_lists = true;
    if (!document.empty()) flatten_into(std::move(document), name, objects);
  }
  return objects;
}

Json as_stored(Json object) {
  if (!reference_to(object).is("", "Secret")) return object;
  Json data = map_at(object, {"data"});
  for (const auto& [key, value] : map_at(object, {"stringData"})) data[key] = base64_encode(text_at(value, {}));
  if (!data.empty()) object["data"] = std::move(data);
  object.erase("stringData");
  return object;
}

const Json& pod_template(const Json& object) {
  static const Json none;
  const Json& of_cron_job = at(object, {"spec", "jobTemplate", "spec", "template"});
  for (const Json* pod : {&of_cron_job, &at(object, {"spec", "template"})}) {
    if (at(*pod, {"spec", "containers"}).is_array()) return *pod;
  }
  return text_at(object, {"kind"}) == "Pod" ? object : none;
}

std::vector<Json> containers_of(const Json& pod) {
  std::vector<Json> containers = list_at(pod, {"spec", "initContainers"});
  for (const Json& container : list_at(pod, {"spec", "containers"})) containers.push_back(container);
  return containers;
}

}  // namespace driftgate::inline model
