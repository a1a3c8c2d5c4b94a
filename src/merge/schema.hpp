#pragma once

#include <memory>
#include <string>

#include "base/json.hpp"

namespace driftgate::merge {

/// How one value of an object merges, as the API server's OpenAPI v3 document says. Cheap to copy.
/// The default one knows nothing: its maps merge by key and its lists are atomic.
class Schema {
 public:
  Schema() = default;

  /// `definitions` is a document's components.schemas.
  static Schema of_kind(const std::shared_ptr<const Json>& definitions, const std::string& group,
                        const std::string& version, const std::string& kind);

  bool is_known() const { return declared_ != nullptr; }
  /// Whether Kubernetes' client library has this kind. If Helm's copy of it does, Helm sends strategic merge patches.
  bool is_built_in() const { return built_in_; }
  /// Such as "io.k8s.api.core.v1.PodSpec"; empty for a value that is declared in place.
  const std::string& type_name() const { return type_name_; }

  Schema field(const std::string& name) const;
  Schema element() const;

  /// A map whose keys the user chooses, such as labels.
  bool has_free_keys() const;
  /// A map that has one owner and is replaced whole, such as a label selector.
  bool is_atomic_map() const;
  /// The fields that identify an element of this list; none where the list is atomic.
  Strings list_keys() const;
  /// A list of scalars in which each has its own owner, such as finalizers.
  bool is_set() const;
  const Json& default_value() const;
  /// Those of this map's fields, where they are not blank.
  Json defaults() const;
  /// Whether the server drops a field of that name from this map.
  bool prunes(const std::string& name) const;

  /// For strategic merge patches: "merge", "replace" or "retainKeys".
  bool has_patch_strategy(std::string_view strategy) const;
  std::string merge_key() const;

 private:
  Schema(std::shared_ptr<const Json> definitions, const Json& declared);
  const Json& property(std::string_view name) const;

  std::shared_ptr<const Json> definitions_;
  const Json* declared_ = nullptr;  ///< Where the value is declared,
  const Json* type_ = nullptr;      ///< and the definition that this refers to.
  std::string type_name_;
  bool built_in_ = false;
};

/// The definitions in an OpenAPI v3 document, without the prose that is most of its size.
std::shared_ptr<const Json> parse_definitions(std::string_view document);

}  // namespace driftgate::merge
