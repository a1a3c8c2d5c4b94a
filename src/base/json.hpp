#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace driftgate::inline base {

using Json = nlohmann::json;
using Keys = std::initializer_list<std::string_view>;

// Reading never throws: what is missing, or of another type, reads as null, empty, zero or false.
const Json& at(const Json& value, Keys keys);
std::string text_at(const Json& value, Keys keys);
int64_t integer_at(const Json& value, Keys keys);
bool flag_at(const Json& value, Keys keys);
const Json::array_t& list_at(const Json& value, Keys keys);
const Json::object_t& map_at(const Json& value, Keys keys);
Strings strings_at(const Json& value, Keys keys);

/// Removes the last of `keys`, if it is there.
void erase_at(Json& value, Keys keys);

/// Null, "", 0, false, or a list or map with nothing else in it: what the API server does not store.
bool is_blank(const Json& value);

/// A string as it is; anything else as compact JSON.
std::string plain_text(const Json& value);
/// Never throws: invalid UTF-8 is replaced.
std::string to_text(const Json& value, int indent = -1);
/// Copying or printing a value recurses, so none is made that could overflow the stack.
inline constexpr size_t kDeepestNesting = 200;
bool is_nested_too_deep(std::string_view json);
/// The place just past the JSON string that starts at `quote`.
size_t past_json_string(std::string_view json, size_t quote);
/// Throws an Error that names `what`, and never quotes the text, which may be secret.
Json parse_json(std::string_view text, const std::string& what);
/// Null where `text` is not JSON, or is nested too deep.
Json parse_json_or_null(std::string_view text);

/// The text, or null where it is empty.
Json text_or_null(const std::string& text);

}  // namespace driftgate::inline base
