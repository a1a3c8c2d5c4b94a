#include "redact/redactor.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "redact/censor.hpp"

namespace driftgate {
namespace {

bool ends_with_any(std::string_view text, Keys endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

bool is_harmless_key(std::string_view key) {
  return ends_with_any(lowercase(key), {"image",     "tag",       "repository", "registry", "digest",    "version",
                                        "namespace", "override",  "schedule",   "cpu",      "memory",    "size",
                                        "class",     "classname", "policy",     "level",    "timeout",   "protocol",
                                        "cidr",      "cidrs",     "port",       "repourl",  "chartname", "reponame"});
}

}  // namespace

bool names_a_secret(std::string_view name) {
  std::string word = lowercase(name);
  std::erase_if(word, [](char c) { return c == '_' || c == '-'; });
  // These point at a secret without holding one.
  if (ends_with_any(word, {"secretname", "ref", "existingsecret", "pullsecrets", "accounttoken", "topologykey"})) {
    return false;
  }
  return contains_any(word, {"password", "passwd", "passphrase", "secret", "token", "credential", "apikey", "accesskey",
                             "privatekey", "connectionstring", "checksum", "dockerconfig", "signature"}) ||
         ends_with_any(word, {"pass", "pwd", "pw", "key", "keys", "auth", "authorization", "dsn", "hash", "salt",
                              "creds", "cookie", "license"}) ||
         is_one_of(word, {"pin", "sig"});
}

void Redactor::learn(const std::string& secret) {
  const std::string bare = trim(secret);
  if (bare.size() < 3 || is_one_of(bare, {"true", "false"})) return;
  std::string quoted = to_text(bare);
  quoted = quoted.substr(1, quoted.size() - 2);
  // Go's toJson and html escape more than they must; YAML doubles a single quote.
  const std::string by_go =
      replace_all(replace_all(replace_all(quoted, "&", "\\u0026"), "<", "\\u003c"), ">", "\\u003e");
  const std::string in_xml = replace_all(replace_all(replace_all(bare, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  secrets_.insert({bare, base64_encode(secret), base64_encode(bare), url_encode(bare),
                   replace_all(url_encode(bare), "%20", "+"), quoted, by_go, in_xml, replace_all(bare, "'", "''")});
  for (const std::string& line : split(bare, '\n')) {
    if (trim(line).size() >= kShortestPartOfAWord) secrets_.insert(trim(line));
  }
}

void Redactor::learn_object(const Json& object) {
  const std::string kind = text_at(object, {"kind"});
  const std::string name = text_at(object, {"metadata", "name"});
  if (!kind.empty() && names_a_secret(name)) objects_.insert(kind + " " + name);
  if (kind != "Secret") return;
  for (const auto& [key, value] : map_at(object, {"stringData"})) learn(plain_text(value));
  for (const auto& [key, value] : map_at(object, {"data"})) {
    if (!value.is_null()) learn(base64_decode(plain_text(value)).value_or(plain_text(value)));
  }
}

void Redactor::learn_overrides(const Json& values) { learn_values(values, "", false, true); }

void Redactor::learn_defaults(const Json& values) { learn_values(values, "", false, false); }

void Redactor::learn_values(const Json& values, std::string_view key, bool under_secret_key, bool from_operator) {
  const bool secret = names_a_secret(key) || (from_operator && under_secret_key);
  if (values.is_object()) {
    // An environment variable: {name: DB_PASSWORD, value: ...}.
    const bool is_variable = values.contains("name") && (values.contains("value") || values.contains("valueFrom"));
    if (is_variable) return learn_values(at(values, {"value"}), text_at(values, {"name"}), secret, from_operator);
    for (const auto& [name, value] : values.items()) learn_values(value, name, secret, from_operator);
  } else if (values.is_array()) {
    for (const Json& item : values) learn_values(item, key, secret, from_operator);
  } else if (secret ? !values.is_null() : from_operator && values.is_string() && !is_harmless_key(key)) {
    learn(plain_text(values));
  }
}

std::string Redactor::scrub(std::string_view text) const { return censored(text, secrets_, objects_); }

std::string Redactor::scrub_error(std::string_view text) const { return without_pieces_of(scrub(text), secrets_); }

std::string Redactor::error_line(std::string_view text) const {
  constexpr size_t kLongestCause = 700;
  return shorten(join(split_words(scrub_error(text)), " "), kLongestCause);
}

std::string holder_within(std::string_view holder, std::string_view key) {
  // `key` is a label or file name all over the API: in selectors, tolerations and references.
  if (key == "key" && !names_a_secret(holder)) return "";
  const bool is_reference = is_one_of(key, {"name", "secretName", "namespace", "kind", "type", "path", "items", "mode",
                                            "defaultMode", "audience", "expirationSeconds"});
  const bool is_harmless = is_reference || is_harmless_key(key) || is_one_of(key, {"replicas", "resources"});
  return std::string(names_a_secret(holder) && !is_harmless ? holder : key);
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
      shown[i] = scrub_value(value[i], is_one_of(before, {"-u", "--user"})                 ? "credential"
                                       : before.starts_with('-') && !contains(before, "=") ? before
                                                                                           : name);
    }
  } else if (names_a_secret(name)) {
    shown = kRedacted;
  } else if (const std::string text = scrub(plain_text(value)); text != plain_text(value)) {
    shown = text;
  }
  return shown;
}

}  // namespace driftgate
