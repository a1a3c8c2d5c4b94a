#include "model/config_reader.hpp"

namespace driftgate::inline model {

ConfigValue::ConfigValue(std::shared_ptr<const Document> document, const Json& value, std::string path,
                         std::string name)
    : document_(std::move(document)), value_(&value), path_(std::move(path)), name_(std::move(name)) {}

ConfigValue ConfigValue::parse(std::string_view text, const std::string& file) {
  const auto document = std::make_shared<Document>();
  document->file = file;
  document->root = parse_yaml(text, file, &document->lines);
  if (!document->lines.duplicate_keys.empty()) {
    const auto& [key, line] = document->lines.duplicate_keys.front();
    throw Error(file + ":" + std::to_string(line) + ": `" + key + "` stands twice", "Keep one, or merge them.");
  }
  return {document, document->root, "", "the file"};
}

Error ConfigValue::mistake(const std::string& problem, const std::string& cure) const {
  // What is missing, or came by an alias, has no line of its own: take the nearest around it.
  std::string path = path_;
  const auto& lines = document_->lines.by_path;
  while (!path.empty() && !lines.contains(path)) path.erase(path.rfind('/'));
  return Error(document_->file + ":" + std::to_string(path.empty() ? 1 : lines.at(path)) + ": " + problem, cure);
}

Error ConfigValue::unknown_word(const std::string& what, const std::string& word, const Strings& options) const {
  const auto likely = nearest_word(word, options);
  return mistake("unknown " + what + " `" + word + "`" + (likely ? "; did you mean `" + *likely + "`?" : ""),
                 "Use one of: " + join(options, ", ") + ".");
}

void ConfigValue::allow_keys(const Strings& keys) const {
  if (is_set() && !value_->is_object()) throw mistake(name_ + " must be a map", "Its keys: " + join(keys, ", ") + ".");
  for (const auto& [key, value] : map_at(*value_, {})) {
    if (!is_listed(key, keys)) throw field(key).unknown_word("key", key, keys);
  }
}

ConfigValue ConfigValue::field(const std::string& key) const {
  return {document_, at(*value_, {key}), path_ + "/" + key, "`" + key + "`"};
}

ConfigValue ConfigValue::required_field(const std::string& key) const {
  ConfigValue found = field(key);
  if (!found.is_set()) throw found.mistake(name_ + " needs `" + key + "`");
  return found;
}

std::vector<ConfigValue> ConfigValue::elements() const {
  if (is_set() && !value_->is_array()) throw mistake(name_ + " must be a list", "Start each entry with `- `.");
  std::vector<ConfigValue> all;
  for (const Json& element : list_at(*value_, {})) {
    all.push_back({document_, element, path_ + "/" + std::to_string(all.size()), "an entry of " + name_});
  }
  return all;
}

std::vector<ConfigValue> ConfigValue::one_or_more() const {
  if (value_->is_array() && value_->empty()) throw mistake(name_ + " is an empty list");
  return value_->is_array() ? elements() : std::vector{*this};
}

std::string ConfigValue::text() const {
  if (!is_set()) throw mistake(name_ + " has no value");
  if (value_->is_structured()) throw mistake(name_ + " must be a single value");
  return plain_text(*value_);
}

size_t ConfigValue::choice(const Strings& options) const {
  const auto found = std::ranges::find(options, text());
  if (found == options.end()) throw unknown_word("value", text(), options);
  return static_cast<size_t>(found - options.begin());
}

}  // namespace driftgate::inline model
