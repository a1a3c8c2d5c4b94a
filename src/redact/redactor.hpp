#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace driftgate {

inline constexpr std::string_view kRedacted = "(redacted)";

/// Whether a value under this key or variable name may be a credential, or a hash of one.
bool names_a_secret(std::string_view name);

/// The name that a value goes by at `key` inside `holder`. What is under a secret's name is secret, but for references
/// and harmless keys.
std::string holder_within(std::string_view holder, std::string_view key);

/// Whether the text has a longish word with a digit in it. Too eager for prose, but right for a value of unknown use.
bool may_hold_a_token(std::string text);

/// Knows the secrets that a run has seen, and takes them out of text that is about to be shown.
class Redactor {
 public:
  /// Also learns the forms that repeat it: base64, URL- and JSON-escaped, and each of its lines.
  void learn(const std::string& secret);
  /// A Secret's `data` and `stringData`. Of any object, that its name introduces no secret.
  void learn_object(const Json& object);
  /// Values that an operator supplied: every string, except under keys known to be harmless.
  void learn_overrides(const Json& values);
  /// A chart's defaults: only what is under a key that names a secret.
  void learn_defaults(const Json& values);

  /// Removes known secrets, and whatever has the look of one: a password in a URL, `token=...`,
  /// a private key, a long hash or random word.
  std::string scrub(std::string_view text) const;
  /// For an error of Helm or the server, which may quote only a piece of a secret.
  std::string scrub_error(std::string_view text) const;

  /// The same, as one line that fits in a report.
  std::string error_line(std::string_view text) const;
  /// The same as scrub for each string in a value. `name` is the key or variable that holds it.
  Json scrub_value(const Json& value, std::string_view name) const;

 private:
  void learn_values(const Json& values, std::string_view key, bool under_secret_key, bool from_operator);

  std::set<std::string> secrets_;
  std::set<std::string> objects_;  ///< Such as "Secret api-token", after which a message gives its cause.
};

}  // namespace driftgate
