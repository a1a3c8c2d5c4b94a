#include "base/json.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace driftgate::inline base {

const Json& at(const Json& value, Keys keys) {
  static const Json missing;
  const Json* here = &value;
  for (const std::string_view key : keys) {
    if (!here->is_object()) return missing;
    const auto found = here->find(key);
    if (found == here->end()) return missing;
    here = &*found;
  }
  return *here;
}

std::string text_at(const Json& value, Keys keys) {
  const Json& found = at(value, keys);
  return found.is_string() ? found.get<std::string>() : "";
}

int64_t integer_at(const Json& value, Keys keys) {
  const Json& found = at(value, keys);
  return found.is_number_integer() ? found.get<int64_t>() : 0;
}

bool flag_at(const Json& value, Keys keys) {
  const Json& found = at(value, keys);
  return found.is_boolean() && found.get<bool>();
}

const Json::array_t& list_at(const Json& value, Keys keys) {
  static const Json::array_t none;
  const Json& found = at(value, keys);
  return found.is_array() ? found.get_ref<const Json::array_t&>() : none;
}

const Json::object_t& map_at(const Json& value, Keys keys) {
  static const Json::object_t none;
  const Json& found = at(value, keys);
  return found.is_object() ? found.get_ref<const Json::object_t&>() : none;
}

Strings strings_at(const Json& value, Keys keys) {
  Strings strings;
  for (const Json& item : list_at(value, keys)) strings.push_back(plain_text(item));
  return strings;
}

void erase_at(Json& value, Keys keys) {
  Json* here = &value;
  size_t left = keys.size();
  for (const std::string_view key : keys) {
    if (!here->is_object()) return;
    const auto found = here->find(key);
    if (found == here->end()) return;
    if (--left == 0) {
      here->erase(found);
      return;
    }
    here = &*found;
  }
}

bool is_blank(const Json& value) {
  if (value.is_object()) return std::all_of(value.begin(), value.end(), is_blank);
  if (value.is_string()) return value.get_ref<const std::string&>().empty();
  if (value.is_boolean()) return !value.get<bool>();
  if (value.is_number()) return value == 0;
  return value.empty();
}

std::string plain_text(const Json& value) { return value.is_string() ? value.get<std::string>() : to_text(value); }

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

size_t past_json_string(std::string_view json, size_t quote) {
  for (size_t end = json.find('"', quote + 1); end != std::string_view::npos; end = json.find('"', end + 1)) {
    if ((end - json.find_last_not_of('\\', end - 1)) % 2 == 1) return end + 1;
  }
  return json.size();
}

bool is_nested_too_deep(std::string_view json) {
  size_t depth = 0;
  for (size_t i = 0; i < json.size() && depth <= kDeepestNesting;) {
    const char c = json[i];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && depth > 0) --depth;
    i = c == '"' ? past_json_string(json, i) : i + 1;
  }
  return depth > kDeepestNesting;
}

Json parse_json(std::string_view text, const std::string& what) {
  if (is_nested_too_deep(text)) throw Error(what + " is nested more than 200 levels deep");
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw Error(what + " is not valid JSON (at byte " + std::to_string(error.byte) + ")");
  } catch (const Json::exception&) {
    throw Error(what + " has a number that is out of range");
  }
}

Json parse_json_or_null(std::string_view text) {
  if (is_nested_too_deep(text)) return nullptr;
  Json parsed = Json::parse(text, nullptr, false);
  return parsed.is_discarded() ? Json() : parsed;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace driftgate::inline base
