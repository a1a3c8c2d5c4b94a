#include "merge/path.hpp"

#include <algorithm>

namespace driftgate::merge {
namespace {

std::string spell_key(const Json& key, bool quote_strings) {
  Strings parts;
  for (const auto& [name, value] : map_at(key, {})) {
    parts.push_back(name + "=" + (quote_strings ? to_text(value) : plain_text(value)));
  }
  return "[" + join(parts, ",") + "]";
}

}  // namespace

bool Step::selects(const Json& element) const {
  return std::ranges::all_of(map_at(key, {}), [&](const auto& part) {
    const Json& own = at(element, {part.first});
    return (own.is_null() ? at(key_defaults, {part.first}) : own) == part.second;
  });
}

Path field_path(Keys fields) {
  Path path;
  for (const std::string_view field : fields) path.push_back({.field = std::string(field)});
  return path;
}

Path operator+(Path path, Step step) {
  path.push_back(std::move(step));
  return path;
}

Step element_step(const Json& element, const Schema& list) {
  Step step{.key = Json::object()};
  for (const std::string& name : list.list_keys()) {
    const Json& fallback = step.key_defaults[name] = list.element().field(name).default_value();
    step.key[name] = at(element, {name}).is_null() ? fallback : at(element, {name});
  }
  return step;
}

const Json& value_at(const Json& root, const Step& step) {
  static const Json missing;
  if (!step.is_element()) return at(root, {step.field});
  const Json::array_t& list = list_at(root, {});
  const auto found = std::find_if(list.rbegin(), list.rend(), [&](const Json& item) { return step.selects(item); });
  return found == list.rend() ? missing : *found;
}

const Json& value_at(const Json& root, const Path& path) {
  const Json* here = &root;
  for (const Step& step : path) here = &value_at(*here, step);
  return *here;
}

Schema schema_at(Schema schema, const Path& path) {
  for (const Step& step : path) schema = step.is_element() ? schema.element() : schema.field(step.field);
  return schema;
}

std::string to_string(const Path& path) {
  const auto plain = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-'; };
  std::string text;
  for (const Step& step : path) {
    if (step.is_element()) {
      text += spell_key(step.key, false);
    } else if (std::ranges::all_of(step.field, plain)) {
      text += (text.empty() ? "" : ".") + step.field;
    } else {
      text += "[" + to_text(step.field) + "]";
    }
  }
  return text;
}

std::string server_field(const Path& path) {
  std::string spelled;
  for (const Step& step : path) spelled += step.is_element() ? spell_key(step.key, true) : "." + step.field;
  return spelled;
}

bool overlaps_server_field(const Path& path, const std::string& field) {
  return is_within(server_field(path), field) || is_within(field, server_field(path));
}

std::string tidy_server_field(const std::string& field) {
  return replace_all(field.substr(field.starts_with('.') ? 1 : 0), "\"", "");
}

bool is_within(std::string_view path, std::string_view outer) {
  if (!path.starts_with(outer)) return false;
  return outer.empty() || path.size() == outer.size() || path[outer.size()] == '.' || path[outer.size()] == '[';
}

}  // namespace driftgate::merge
