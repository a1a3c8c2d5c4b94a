#include <algorithm>

#include "base/encoding.hpp"
#include "redact/looks.hpp"
#include "redact/redactor.hpp"

namespace driftgate::redact {
namespace {

constexpr size_t kLongestQuotedWord = 64;
constexpr size_t kShortestLearntWord = 6;
constexpr size_t kLongestPlainWord = 11;
constexpr size_t kLongestSearchedText = 16384;

bool ends_with_any(std::string_view text, Keys endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

/// By its last word, so that `httpPort` and `HTTP_PORT` are, and `passport` is not.
bool is_harmless_key(std::string_view key) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::string words = " ";
  for (size_t i = 0; i < key.size(); ++i) {
    if (i > 0 && is_capital(key[i]) && is_alphanumeric(key[i - 1]) && !is_capital(key[i - 1])) words += ' ';
    words += is_alphanumeric(key[i]) ? key[i] : ' ';
  }
  words = lowercase(words);
  return ends_with_any(words, {" image", " tag", " repository", " registry", " digest", " version", " namespace",
                               " schedule", " cpu", " memory", " size", " class", " policy", " level", " timeout",
                               " protocol", " cidr", " cidrs", " port"}) ||
         ends_with_any(words, {"name override", " namespace override", " class name", " chart name", " repo name"});
}

/// A key such as `policy` may also hold a whole document. A schedule has blanks, but no letters.
bool is_harmless_value(std::string_view key, const std::string& text) {
  const bool has_letters = std::ranges::any_of(text, [](char c) { return is_alphanumeric(c) && c > '9'; });
  return is_harmless_key(key) && !(has_letters && contains_any(text, {"://", " ", "\n", "=", "{"}));
}

/// Such as a team or a mode.
bool is_plain_word(std::string_view text) {
  return text.size() <= kLongestPlainWord &&
         std::ranges::all_of(text, [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; });
}

/// The name of a Secret's key, as in `passwordKey: admin-password`. A chart's advice is full of these.
bool is_name_of_secret(const std::string& text) {
  return names_a_secret(text) && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_.") == std::string::npos;
}

Strings words_of_line(std::string line) {
  std::ranges::replace_if(line, [](char c) { return contains("\"'`=:,;()[]{}<>", std::string_view(&c, 1)); }, ' ');
  return split_words(line);
}

}  // namespace

bool names_a_secret(std::string_view name) {
  std::string word = lowercase(name);
  std::erase_if(word, [](char c) { return c == '_' || c == '-'; });
  // These point at a secret without holding one.
  if (ends_with_any(word, {"secretname", "ref", "existingsecret", "pullsecrets", "accounttoken", "topologykey"})) {
    return false;
  }
  // Where nginx sends a request.
  if (ends_with_any(word, {"proxypass", "cgipass", "wsgipass", "grpcpass", "bypass"})) return false;
  return contains_any(word, {"password", "passwd", "passphrase", "secret", "token", "credential", "apikey", "accesskey",
                             "privatekey", "connectionstring", "checksum", "dockerconfig", "signature"}) ||
         ends_with_any(word, {"pass", "pwd", "pw", "key", "keys", "auth", "authorization", "dsn", "hash", "salt",
                              "creds", "cookie", "license"}) ||
         is_one_of(word, {"pin", "sig"});
}

std::string holder_within(std::string_view holder, std::string_view key) {
  // `key` is a label or file name all over the API: in selectors, tolerations and references.
  if (key == "key" && !names_a_secret(holder)) return "";
  const bool is_reference = is_one_of(key, {"name", "secretName", "namespace", "kind", "type", "path", "items", "mode",
                                            "defaultMode", "audience", "expirationSeconds"});
  const bool is_harmless = is_reference || is_harmless_key(key) || is_one_of(key, {"replicas", "resources"});
  return std::string(names_a_secret(holder) && !is_harmless ? holder : key);
}

void Redactor::Known::add(const std::string& text, bool in_lowercase) {
  const std::string bare = trim(text);
  if (is_one_of(bare, {"true", "false"}) || bare.size() < 3) return;
  const auto add_form = [&](const std::string& form) { texts.add(in_lowercase ? lowercase(form) : form); };
  std::string quoted = to_text(bare);
  quoted = quoted.substr(1, quoted.size() - 2);
  // Go's toJson and html escape more than they must; YAML doubles a single quote.
  add_form(replace_all(replace_all(replace_all(quoted, "&", "\\u0026"), "<", "\\u003c"), ">", "\\u003e"));
  add_form(replace_all(replace_all(replace_all(bare, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"));
  add_form(replace_all(bare, "'", "''"));
  add_form(quoted);
  add_form(bare);
  add_form(base64_encode(text));
  if (bare != text) add_form(base64_encode(bare));
  const std::string in_url = url_encode(bare);
  add_form(in_url);
  add_form(replace_all(in_url, "%20", "+"));
  for (const std::string& line : split(bare, '\n')) {
    if (trim(line).size() >= kShortestPartOfAWord) add_form(trim(line));
  }
  if (bare.size() <= kLongestQuotedWord && !contains_any(bare, {" ", "\n"})) words.insert(bare);
}

void Redactor::learn(const std::string& secret) {
  secrets_.add(secret);
  learn_suspects_within(secret);
}

/// The password in a URL or in a line of a file, which a message or another value may repeat alone.
void Redactor::learn_suspects_within(const std::string& text) {
  if (text.size() > kLongestSearchedText) return;
  for (const auto& [start, end] : find_credentials(text) + find_named_secrets(text)) {
    const Strings words = words_of_line(text.substr(start, end - start));
    // A plain word is as likely a setting, as in `auth: enabled`.
    if (!words.empty() && words.size() <= 2 && !is_plain_word(words.back()) && !is_measure(words.back()))
      suspects_.add(words.back());
  }
}

void Redactor::learn_object(const Json& object) {
  const std::string kind = text_at(object, {"kind"});
  const std::string name = text_at(object, {"metadata", "name"});
  for (const std::string& word : {name, kind + " " + name, text_at(object, {"metadata", "namespace"})})
    learn_name(word);
  if (kind != "Secret") return;
  for (const auto& [key, value] : map_at(object, {"stringData"})) learn(plain_text(value));
  for (const auto& [key, value] : map_at(object, {"data"})) {
    if (!value.is_null()) learn(base64_decode(plain_text(value)).value_or(plain_text(value)));
  }
}

/// A message may quote one word of a text. Words of prose are left out, or they would riddle every message.
void Redactor::learn_free_text(const std::string& text, const std::string& public_text) {
  learn_suspects_within(text);
  const Strings public_lines = split(public_text, '\n');
  const std::set<std::string_view> known(public_lines.begin(), public_lines.end());
  if (public_lines.size() < 2) private_.add(text, true);
  for (const std::string& line : split(text, '\n')) {
    if (known.contains(line)) continue;
    if (public_lines.size() >= 2 && trim(line).size() >= kShortestPartOfAWord)
      private_.texts.add(lowercase(trim(line)));
    const Strings words = words_of_line(lowercase(line));
    for (const std::string& word : words) {
      const bool may_be_value = &word == &words.back() || !is_plain_word(word);
      if (may_be_value && word.size() >= kShortestLearntWord && !is_measure(word)) private_.texts.add(word);
    }
  }
}

void Redactor::learn_live(const Json& live, const Json& rendered) {
  if (text_at(live, {"kind"}) == "Secret") return;
  const FieldPosition top = FieldPosition::top_of(text_at(live, {"apiVersion"}));
  for (const auto& [field, part] : map_at(live, {})) {
    if (!is_one_of(field, {"metadata", "status"}))
      learn_live_part(part, at(rendered, {field}), top.within(field), field);
  }
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& [key, value] : map_at(live, {"metadata", map})) {
      // Helm's own marks, and kubectl's copy of the whole object.
      if (contains_any(key, {"meta.helm.sh/", "/managed-by", "/last-applied-configuration"})) continue;
      learn_live_part(value, at(rendered, {"metadata", map, key}), {}, key);
    }
  }
}

void Redactor::learn_live_part(const Json& live, const Json& rendered, const FieldPosition& position,
                               const std::string& holder) {
  if (live.is_object()) {
    for (const auto& [key, part] : map_at(live, {})) {
      if (part == at(rendered, {key})) continue;
      learn_live_part(part, at(rendered, {key}), position.within(key),
                      key == "value" && live.contains("name") ? text_at(live, {"name"}) : holder_within(holder, key));
    }
  } else if (live.is_array()) {
    const auto identity = [](const Json& element) {
      return to_text(element.contains("name") ? element["name"] : element);
    };
    std::map<std::string, const Json*> twins;
    for (const Json& element : list_at(rendered, {})) twins[identity(element)] = &element;
    const Json none;
    for (const Json& element : live) {
      const auto twin = twins.find(identity(element));
      learn_live_part(element, twin == twins.end() ? none : *twin->second, position, holder);
    }
  } else if (live != rendered && !position.is_typed(live)) {
    learn_free_text(plain_text(live), text_at(rendered, {}));
    if (names_a_secret(holder) && !is_name_of_secret(plain_text(live))) suspects_.add(plain_text(live));
  }
}

void Redactor::learn_overrides(const Json& values) { learn_values(values, "", false, true); }

void Redactor::learn_defaults(const Json& values) { learn_values(values, "", false, false); }

void Redactor::learn_values(const Json& values, std::string_view key, bool under_secret_key, bool from_operator) {
  const bool secret = names_a_secret(key) || (from_operator && under_secret_key);
  if (values.is_object()) {
    // An environment variable: {name: DB_PASSWORD, value: ...}.
    const bool is_variable = values.contains("name") && (values.contains("value") || values.contains("valueFrom"));
    for (const auto& [name, value] : values.items()) {
      if (is_variable && is_one_of(name, {"name", "valueFrom"})) continue;
      learn_values(value, is_variable && name == "value" ? text_at(values, {"name"}) : name, secret, from_operator);
    }
  } else if (values.is_array()) {
    for (const Json& item : values) learn_values(item, key, secret, from_operator);
  } else if (!values.is_null()) {
    const std::string text = plain_text(values);
    if (from_operator && !is_measure(values) && !is_harmless_value(key, text)) learn_free_text(text, "");
    const bool is_reference = is_name_of_secret(text) && (!from_operator || contains(lowercase(key), "passwordkey"));
    if (secret && !is_reference) suspects_.add(text);
  }
}

}  // namespace driftgate::redact
