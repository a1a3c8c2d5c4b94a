#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/json.hpp"
#include "redact/censor.hpp"
#include "redact/typed.hpp"

namespace driftgate::redact {

inline constexpr std::string_view kRedacted = "(redacted)";

enum class Reader : uint8_t {
  kAnyone,  ///< Who can read the state, Events, annotations, notices, metrics or a log.
  kPerson,  ///< Who asked at a terminal or with --show-values, and has the rights to read the release.
};

/// Whether a value under this key or variable name may be a credential, or a hash of one.
bool names_a_secret(std::string_view name);

/// The name that a value goes by at `key` inside `holder`. What is under a secret's name is secret, but for references
/// and harmless keys.
std::string holder_within(std::string_view holder, std::string_view key);

/// Whether a longish word of the text mixes letters and digits. Too eager for prose, but right for a part of a URL.
bool may_hold_a_token(std::string text);

/// A message as one line that fits in a report.
std::string as_one_line(std::string_view text);

/// Knows where the texts of a run came from, and takes out of a text those that its reader may not see:
///
/// - a Secret's data, from everything;
/// - free text that only the live object or the user's values have, from what anyone may read;
/// - what is under a name that suggests a secret, or looks like one, from values and foreign text.
///
/// It never touches a name.
class Redactor {
 public:
  /// A Secret's value, or a credential. Also learns the forms that repeat it: base64, escaped, and line by line.
  void learn(const std::string& secret);
  void learn_name(std::string_view name) { names_.add(name); }
  /// Its name, and a Secret's `data` and `stringData`.
  void learn_object(const Json& object);
  /// The free text that `live` has and `rendered` does not.
  void learn_live(const Json& live, const Json& rendered);
  /// Values that the user supplied.
  void learn_overrides(const Json& values);
  /// A chart's defaults: only what is under a key that names a secret.
  void learn_defaults(const Json& values);

  /// For a name, a path or a number: takes out only a Secret's data.
  std::string without_secrets(std::string_view text) const;
  /// The same for each string and number in a value, and for the keys of its maps unless they are `own_keys`.
  Json without_secrets_in(const Json& value, bool own_keys = false) const;
  /// Takes out what the reader may not see because of where it came from. How the text looks plays no part.
  std::string by_origin(std::string_view text, Reader reader) const;

  /// For the text of a value, never for prose. Also removes whatever has the look of a secret: a password in a URL,
  /// `token=...`, a private key, a long hash or random word.
  std::string scrub(std::string_view text, Reader reader = Reader::kPerson) const;
  /// For the words of Helm, a chart or the server, which may quote only a piece of a value. Their advice stays whole.
  std::string scrub_error(std::string_view text, Reader reader = Reader::kPerson) const;
  /// The same for the cause of an Error, as one line. A URL in that may be a repository's, and goes by redact/urls.hpp.
  std::string error_line(std::string_view text, Reader reader = Reader::kPerson) const;
  /// A value as a person may see it. `name` is the key or variable that holds it.
  Json scrub_value(const Json& value, std::string_view name) const;

 private:
  /// Texts of one origin.
  struct Known {
    TextSet texts;
    std::set<std::string> words;  ///< Those that are one short word, of which an error may quote the start.

    void add(const std::string& text, bool in_lowercase = false);
  };
  Censor censor_for(std::string_view text, Reader reader) const;
  void learn_free_text(const std::string& text, const std::string& public_text);
  void learn_suspects_within(const std::string& text);
  void learn_live_part(const Json& live, const Json& rendered, const FieldPosition& position,
                       const std::string& holder);
  void learn_values(const Json& values, std::string_view key, bool under_secret_key, bool from_operator);

  TextSet names_;
  Known secrets_;
  Known suspects_;  ///< Values that are secret by their name or their look, so that not even a person is shown them.
  Known private_;   ///< In lower case, since templates change the case.
};

/// For Screened. The cure is driftgate's own.
Error redacted(const Error& error, const Redactor& redactor, Reader reader);

}  // namespace driftgate::redact
