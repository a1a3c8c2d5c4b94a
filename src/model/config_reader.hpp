#pragma once

#include <memory>

#include "base/error.hpp"
#include "base/yaml.hpp"

namespace driftgate::inline model {

/// A value in a file that a person wrote. Each accessor refuses what it does not expect, with the
/// file, the line and the word that was likely meant.
class ConfigValue {
 public:
  /// Throws for invalid YAML and for a key that stands twice.
  static ConfigValue parse(std::string_view text, const std::string& file);

  bool is_set() const { return !value_->is_null(); }
  const Json& json() const { return *value_; }

  /// Requires a map, or nothing, with no other keys than these.
  void allow_keys(const Strings& keys) const;
  ConfigValue field(const std::string& key) const;
  ConfigValue required_field(const std::string& key) const;
  std::vector<ConfigValue> elements() const;
  /// The elements of a list, or the value itself.
  std::vector<ConfigValue> one_or_more() const;

  std::string text() const;
  /// The place of the value among `options`.
  size_t choice(const Strings& options) const;

  Error mistake(const std::string& problem, const std::string& cure = "") const;
  Error unknown_word(const std::string& what, const std::string& word, const Strings& options) const;

 private:
  struct Document {
    std::string file;
    Json root;
    YamlLines lines;
  };
  ConfigValue(std::shared_ptr<const Document> document, const Json& value, std::string path, std::string name);

  std::shared_ptr<const Document> document_;
  const Json* value_;
  std::string path_;
  std::string name_;
};

}  // namespace driftgate::inline model
