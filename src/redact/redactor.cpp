#include "redact/redactor.hpp"

#include "base/lists.hpp"
#include "redact/encoded.hpp"
#include "redact/looks.hpp"
#include "redact/urls.hpp"

namespace driftgate::redact {
namespace {

/// An image, whose tag may be a commit's hash, or a number with a unit, whatever it is called.
bool cannot_look_secret(std::string_view name, const std::string& text) {
  if (name == "image")
    return !contains_any(text, {" ", "\n", "=", "//"}) && (!contains(text, "@") || contains(text, "@sha256:"));
  return is_measure(text) && !text.empty() && text.back() > '9';
}

std::vector<Stretch> find_any_form(const TextSet& known, std::string_view text) {
  return find_also_in_base64(text, [&](std::string_view plain) { return known.find_in(plain); });
}

std::vector<Stretch> find_any_case(const TextSet& in_lowercase, std::string_view text) {
  return find_also_in_base64(text, [&](std::string_view plain) { return in_lowercase.find_in(lowercase(plain)); });
}

/// A cause starts with driftgate's words. Those of Helm, the server or a script follow a colon, or are quoted.
std::string_view own_words_of(std::string_view cause) { return cause.substr(0, cause.find_first_of(":`\"$")); }

bool is_ordinary_word(std::string_view text) {
  return std::ranges::all_of(lowercase(text.substr(0, 1)) + std::string(text.substr(1)),
                             [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

std::string as_one_line(std::string_view text) {
  constexpr size_t kLongestCause = 700;
  return shorten(join(split_words(text), " "), kLongestCause);
}

std::string Redactor::without_secrets(std::string_view text) const {
  Censor censor(text, names_.find_in(text));
  censor.hide_known(find_any_form(secrets_.texts, text));
  return censor.result();
}

Json Redactor::without_secrets_in(const Json& value, bool own_keys) const {
  if (value.is_array())
    return mapped(list_at(value, {}), [&](const Json& item) { return without_secrets_in(item, own_keys); });
  if (value.is_null() || value.is_boolean()) return value;
  if (!value.is_object()) {
    const std::string shown = without_secrets(plain_text(value));
    return shown == plain_text(value) ? value : Json(shown);
  }
  Json shown = Json::object();
  for (const auto& [key, part] : map_at(value, {})) {
    shown[own_keys ? key : without_secrets(key)] =
        without_secrets_in(part, own_keys && !is_one_of(key, {"matchLabels", "labels"}));
  }
  return shown;
}

Censor Redactor::censor_for(std::string_view text, Reader reader) const {
  Censor censor(text, names_.find_in(text));
  censor.hide_known(find_any_form(secrets_.texts, text));
  censor.hide_known(find_any_form(suspects_.texts, text));
  if (reader == Reader::kAnyone) censor.hide_known(find_any_case(private_.texts, text));
  return censor;
}

std::string Redactor::by_origin(std::string_view text, Reader reader) const {
  return censor_for(text, reader).result();
}

std::string Redactor::scrub(std::string_view text, Reader reader) const {
  Censor censor = censor_for(text, reader);
  censor.hide_what_looks_secret();
  return censor.result();
}

std::string Redactor::scrub_error(std::string_view text, Reader reader) const {
  constexpr size_t kLongestError = 4000;
  Censor whole = censor_for(text, reader);
  whole.hide_known(find_credentials(text));
  const std::string rest = shorten(whole.result(), kLongestError);
  Censor censor(rest, names_.find_in(rest));
  censor.hide_pieces_of(secrets_.words);
  censor.hide_pieces_of(suspects_.words);
  if (reader == Reader::kAnyone) censor.hide_pieces_of(private_.words);
  return censor.result();
}

std::string Redactor::error_line(std::string_view text, Reader reader) const {
  Censor censor = censor_for(text, Reader::kPerson);
  censor.hide_known(find_private_url_parts(text, reader));
  if (reader == Reader::kAnyone) {
    // The user's values have words such as "cluster" too, and our own words do not come from those.
    std::vector<Stretch> found = find_any_case(private_.texts, text);
    std::erase_if(found, [&, own = own_words_of(text)](const Stretch& one) {
      return one.end <= own.size() && is_ordinary_word(own.substr(one.start, one.end - one.start));
    });
    censor.hide_known(found);
  }
  const std::string shown = censor.result();
  const std::string_view own = own_words_of(shown);
  return as_one_line(scrub_error(own) + scrub_error(shown.substr(own.size()), reader));
}

Json Redactor::scrub_value(const Json& value, std::string_view name) const {
  if (value.is_null() || value.is_boolean()) return value;
  Json shown = value;
  if (value.is_object()) {
    const std::string variable = text_at(value, {"name"});
    for (const auto& [key, item] : value.items()) {
      const bool is_variables = key == "value" && !variable.empty() && !names_a_secret(name);
      shown[key] = scrub_value(item, is_variables ? variable : holder_within(name, key));
    }
  } else if (value.is_array()) {
    for (size_t i = 0; i < value.size(); ++i) {
      // ["--password", "x"]
      const std::string before = i > 0 && value[i - 1].is_string() ? plain_text(value[i - 1]) : "";
      const bool follows_flag =
          before.starts_with('-') && !contains(before, "=") && !plain_text(value[i]).starts_with("--");
      const bool is_login = is_one_of(before, {"-u", "--user"}) && contains(plain_text(value[i]), ":");
      shown[i] = scrub_value(value[i], is_login ? "credential" : follows_flag ? before : name);
    }
  } else if (cannot_look_secret(name, plain_text(value))) {
    shown = without_secrets_in(value);
  } else if (names_a_secret(name)) {
    shown = kRedacted;
  } else if (const std::string text = scrub(plain_text(value)); text != plain_text(value)) {
    shown = text;
  }
  return shown;
}

Error redacted(const Error& error, const Redactor& redactor, Reader reader) {
  return Error(redactor.error_line(error.cause(), reader), with_urls_redacted(error.cure(), reader), error.kind());
}

}  // namespace driftgate::redact
