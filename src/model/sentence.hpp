#pragma once

#include <concepts>

#include "redact/redactor.hpp"

namespace driftgate::inline model {

/// A sentence, or a part of one, that remembers where each of its pieces came from. That decides who may read the
/// piece, so nothing has to search a finished sentence.
///
///     "The override " + as_name(key) + " means nothing to " + target_name(scenario)
class Text {
 public:
  enum class Kind : uint8_t {
    kOwn,      ///< driftgate's words. Everyone reads them as they are.
    kName,     ///< A name, a version or a number. Only a Secret's data is taken out.
    kForeign,  ///< Any other string. What the reader may not see is taken out, by where it came from.
    kFree,     ///< Free text. A person reads it, and a log reads `parts` in its place.
    kMessage,  ///< The words of Helm or the server, as one line and without the values that they repeat.
    kCommand,  ///< Its words are `parts`. A log has it whole or not at all.
  };
  struct Piece {
    Kind kind = Kind::kForeign;
    std::string text;
    std::vector<Piece> parts;
  };

  Text() = default;
  /// For literals only.
  Text(const char* literal) : Text(Piece{Kind::kOwn, literal}) {}             // NOLINT(*-explicit-*)
  Text(const std::string& foreign) : Text(Piece{Kind::kForeign, foreign}) {}  // NOLINT(*-explicit-*)
  /// `"words" + a_string` is a std::string, in which our words could be redacted. Say what the string is first.
  Text(std::string&&) = delete;
  explicit Text(Piece piece);

  Text& operator+=(const Text& more);
  friend Text operator+(Text text, const Text& more) { return std::move(text += more); }

  bool empty() const { return pieces_.empty(); }
  const std::vector<Piece>& pieces() const { return pieces_; }
  bool has_free_text() const { return std::ranges::count(pieces_, Kind::kFree, &Piece::kind) > 0; }

  /// With nothing taken out. It is for ids and comparisons, and must not be shown.
  std::string raw() const;
  std::string shown(const redact::Redactor& redactor, redact::Reader reader) const;

 private:
  std::vector<Piece> pieces_;
};
using Texts = std::vector<Text>;

/// For driftgate's own words where they are not a literal.
Text as_own(std::string_view words);
Text as_name(const std::string& name);
Texts as_names(const Strings& names);
Text as_number(std::integral auto number) { return as_name(std::to_string(number)); }
Text as_foreign(const std::string& text);
Text as_free_text(const std::string& for_person, const Text& for_log);
Text as_message(const std::string& message);
Text as_command(const Strings& argv);

/// As `join`, `join_some` and `count_of`.
Text join_texts(const Texts& texts, const char* separator);
Text some_of(const Texts& texts, size_t most);
Text some_names(const Strings& names, size_t most);
Text counted(size_t count, const char* singular);

/// As a JSON string, for a sentence that shows some JSON.
Text json_quoted(const Text& text);

/// Lets a Text stand in a Json with its pieces, until `shown_json` makes a string of it.
void to_json(Json& json, const Text& text);
/// Null for an empty name.
Json name_or_null(const std::string& name);
/// Its keys are driftgate's own, and a plain string in it is foreign.
Json shown_json(const Json& json, const redact::Redactor& redactor, redact::Reader reader);

}  // namespace driftgate::inline model
