#include "checks/values/statements.hpp"

#include "base/encoding.hpp"

namespace driftgate::checks::values {
namespace {

SharedJson readable(const SharedJson& rendered) {
  if (!reference_to(rendered).is("", "Secret")) return rendered;
  Json secret = as_stored(rendered);
  for (Json& value : secret["data"]) value = base64_decode(plain_text(value)).value_or("");
  return secret;
}

void add_text(const Json& value, std::string& text) {
  if (value.is_structured()) {
    for (const Json& inner : value) add_text(inner, text);
  } else {
    text += plain_text(value) + "\n";
  }
}

}  // namespace

std::string text_of(const helm::Manifest& manifest) {
  std::string text;
  for (const SharedJson& object : manifest.all_objects()) add_text(readable(object), text);
  return text;
}

Statements::Statements(const helm::Manifest& manifest) {
  for (const SharedJson& object : manifest.all_objects()) add(reference_to(object), "", readable(object));
}

void Statements::add(const ObjectRef& object, const std::string& field, const Json& value) {
  if (value.is_object()) {
    for (const auto& [key, inner] : map_at(value, {})) {
      // The value of a variable goes by the variable's name. A checksum only repeats what is said elsewhere.
      if (!(field == "annotations" && contains(key, "checksum")) && !(field == "metadata" && key == "namespace"))
        add(object, key == "value" && value.contains("name") ? text_at(value, {"name"}) : key, inner);
    }
  } else if (value.is_array()) {
    for (const Json& element : value) add(object, field, element);
  } else if (!value.is_null()) {
    for (const std::string& line : split(plain_text(value), '\n')) {
      ++said_.try_emplace(object.kind + " " + field + "\n" + trim(line), object).first->second.times;
      placed_.insert(object.identity() + " " + field + "\n" + line);
      ++count_;
    }
  }
}

void Statements::keep_stable(const Statements& again) {
  std::erase_if(said_, [&](const auto& entry) { return !again.said_.contains(entry.first); });
  has_random_part_ = std::erase_if(placed_, [&](const std::string& one) { return !again.placed_.contains(one); }) > 0;
}

bool Statements::differs_from(const Statements& other) const {
  return count_ != other.count_ || !std::ranges::includes(other.placed_, placed_) || !without(other).empty();
}

Statements Statements::without(const Statements& other) const {
  Statements rest;
  for (const auto& [statement, said] : said_) {
    const auto same = other.said_.find(statement);
    if (same == other.said_.end() || same->second.times < said.times) rest.said_.emplace(statement, said);
  }
  return rest;
}

bool Statements::is_mostly_in(const Statements& other) const {
  const auto shared =
      std::ranges::count_if(said_, [&](const auto& entry) { return other.said_.contains(entry.first); });
  return shared * 2 >= std::ssize(said_);
}

std::vector<ObjectRef> Statements::objects(const std::string& with_text) const {
  std::vector<ObjectRef> found;
  std::set<std::string> seen;
  for (const auto& [statement, said] : said_) {
    if (contains(statement, with_text) && seen.insert(said.first_by.identity()).second) found.push_back(said.first_by);
  }
  return found;
}

}  // namespace driftgate::checks::values
