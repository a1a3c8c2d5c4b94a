#include <algorithm>

#include "base/yaml.hpp"

// yaml-cpp's emitter drops the quotes that keep "true" and "8080" strings, so this is written here.
namespace driftgate::inline base {
namespace {

/// JSON leaves these as they are, but YAML forbids them or takes them for line breaks.
std::string escape_for_yaml(std::string quoted) {
  const auto escape = [&](const std::string& character) {
    const std::string escaped = Json(character).dump(-1, ' ', true);
    quoted = replace_all(quoted, character, escaped.substr(1, escaped.size() - 2));
  };
  for (int byte = 0x80; byte < 0xA0; ++byte) escape({'\xC2', static_cast<char>(byte)});
  for (const char* character : {"\x7F", "\u2028", "\u2029", "\uFEFF", "\uFFFE", "\uFFFF"}) escape(character);
  return quoted;
}

std::string yaml_scalar(const Json& value) {
  if (!value.is_string()) return to_text(value);
  const auto& text = value.get_ref<const std::string&>();
  const auto safe = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.' || c == '/'; };
  const bool plain =
      resolve_plain_scalar(text).is_string() && is_alphanumeric(text[0]) && std::ranges::all_of(text, safe);
  return plain ? text : escape_for_yaml(to_text(value));
}

bool is_block(const Json& value) { return value.is_structured() && !value.empty(); }

/// The first line continues the current one; later lines start with `indent`.
void write_yaml(const Json& value, const std::string& indent, bool for_reading, std::string& out) {
  if (const std::string text = for_reading ? text_at(value, {}) : ""; contains(text, "\n")) {
    out += text.ends_with('\n') ? "|\n" : "|-\n";
    for (const std::string& line : split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n'))
      out += indent + line + "\n";
    return;
  }
  if (!is_block(value)) {
    out += yaml_scalar(value) + "\n";
    return;
  }
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) out += indent;
    if (value.is_array()) {
      out += "- ";
    } else {
      out += yaml_scalar(item.key()) + (is_block(*item) ? ":\n  " + indent : ": ");
    }
    write_yaml(*item, indent + "  ", for_reading, out);
  }
}

}  // namespace

std::string to_yaml(const Json& value, bool for_reading) {
  std::string out;
  write_yaml(value, "", for_reading, out);
  return out;
}

}  // namespace driftgate::inline base
