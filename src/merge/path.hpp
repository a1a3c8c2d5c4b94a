#pragma once

#include <string>
#include <vector>

#include "merge/schema.hpp"

namespace driftgate::merge {

/// One step into a value: a field of a map, or an element of a keyed list.
struct Step {
  std::string field;
  Json key;           ///< For an element: {"name": "web"}. To owners_of, also a member of a set.
  Json key_defaults;  ///< What an element that omits part of the key has there: {"protocol": "TCP"}.

  bool is_element() const { return !key.is_null(); }
  bool selects(const Json& element) const;
};

using Path = std::vector<Step>;

Path field_path(Keys fields);
Path operator+(Path path, Step step);

/// The step that selects `element` in a list with this schema.
Step element_step(const Json& element, const Schema& list);

/// Null where there is none. Of elements with the same key it is the last, which is the one that counts.
const Json& value_at(const Json& root, const Step& step);
const Json& value_at(const Json& root, const Path& path);
Schema schema_at(Schema schema, const Path& path);

/// spec.containers[name=web].image, metadata.labels["app.kubernetes.io/name"]
std::string to_string(const Path& path);

/// As the API server spells it in a conflict.
std::string server_field(const Path& path);
/// Whether a field as the API server spells it in a conflict is, contains, or is inside `path`.
bool overlaps_server_field(const Path& path, const std::string& field);
/// The server's spelling brought close to to_string's.
std::string tidy_server_field(const std::string& field);

/// Whether `path` spells `outer` or something inside it.
bool is_within(std::string_view path, std::string_view outer);

}  // namespace driftgate::merge
