#include "shell/fields.hpp"

#include <fnmatch.h>

#include <utility>

#include "base/text.hpp"

namespace driftgate::shell {
namespace {

constexpr size_t kLongestMatch = 1000;

/// "list[0]=x", a URL and "1.2.*" are patterns to a shell, but stay as they are because no file has such a name.
bool names_no_file(const std::string& text) {
  const size_t number = std::min(text.find_first_not_of("v^~"), text.size());
  return contains_any(text, {"=", "://"}) || is_digits(text.substr(number, text.find('.', number) - number));
}

class FieldBuilder {
 public:
  explicit FieldBuilder(bool expands_braces) : expands_braces_(expands_braces) {}

  void add(const Value& value, Piece::Kind kind) {
    if (kind != Piece::Kind::kQuoted) {
      const size_t special = value.text.find_first_of(kind == Piece::Kind::kBare && expands_braces_ ? "*?[{" : "*?[");
      if (special != std::string::npos) certain_ = std::min(certain_, field_.text.size() + special);
      unquoted_ += value.text;
      if (kind == Piece::Kind::kBare) bare_ += value.text;
    }
    extend(field_, value);
    exists_ |= kind == Piece::Kind::kQuoted || !value.is("");
  }

  void finish() {
    const size_t brace = expands_braces_ ? bare_.find('{') : std::string::npos;
    const bool has_braces = brace != std::string::npos && contains(bare_.substr(brace), "}") &&
                            contains_any(bare_.substr(brace), {",", ".."});
    const bool has_bracket = contains(unquoted_, "[") && (contains(unquoted_, "]") || !field_.is_known());
    if (has_braces || ((has_bracket || contains_any(unquoted_, {"*", "?"})) && !names_no_file(field_.text))) {
      Value files =
          unknown_words(field_.is_known() ? "a pattern without quotes" : field_.unresolved, origins_of(field_));
      files.text = field_.text.substr(0, certain_);
      field_ = std::move(files);
    }
    if (std::exchange(exists_, false)) fields_.push_back(std::move(field_));
    field_ = {};
    unquoted_.clear();
    bare_.clear();
    certain_ = std::string::npos;
  }

  void split(Value value, const Value& separators) {
    const size_t hard =
        value.text.find_first_of(replace_all(replace_all(replace_all(separators.text, " ", ""), "\t", ""), "\n", ""));
    if (!value.is("") && (!separators.is_known() || hard != std::string::npos)) {
      const Value reason = separators.is_known() ? unknown("$IFS, which the script changes") : separators;
      value = unknown((value.is_known() ? reason : value).unresolved, origins_of(value));
    }
    size_t start = 0;
    for (size_t end = 0; (end = value.text.find_first_of(separators.text, start)) != std::string::npos;
         start = end + 1) {
      add(known(value.text.substr(start, end - start)), Piece::Kind::kExpanded);
      finish();
    }
    value.text.erase(0, start);
    value.may_split = !value.is_known();
    add(value, Piece::Kind::kExpanded);
  }

  Values take() { return std::move(fields_); }

 private:
  bool expands_braces_;
  Values fields_;
  Value field_;
  bool exists_ = false;
  std::string unquoted_;
  std::string bare_;
  size_t certain_ = std::string::npos;  ///< Where its first special character is.
};

}  // namespace

Values fields_of(const Pieces& pieces, const Value& separators, bool expands_braces) {
  FieldBuilder builder(expands_braces);
  for (const Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::kGap) {
      builder.finish();
    } else if (piece.kind == Piece::Kind::kExpanded) {
      builder.split(piece.value, separators);
    } else {
      builder.add(piece.value, piece.kind);
    }
  }
  builder.finish();
  return builder.take();
}

Value text_of(const Pieces& pieces) {
  Value all;
  for (const Piece& piece : pieces) extend(all, piece.value);
  all.may_split = false;
  return all;
}

Value pattern_of(const Pieces& pieces) {
  Pieces escaped = pieces;
  for (Piece& piece : escaped) {
    if (piece.kind != Piece::Kind::kQuoted) continue;
    for (const char* special : {"\\", "*", "?", "[", "]", "!", "-"}) {
      piece.value.text = replace_all(piece.value.text, special, std::string("\\") + special);
    }
  }
  return text_of(escaped);
}

Truth matches(const Value& pattern, const Value& text) {
  if (pattern.is("*")) return Truth::kYes;
  // Shells disagree about [^...] and about patterns such as @(a|b).
  if (!pattern.is_known() || !text.is_known() || contains_any(pattern.text, {"[^", "("}) ||
      pattern.text.size() + text.text.size() > kLongestMatch) {
    return Truth::kMaybe;
  }
  return truth(fnmatch(pattern.text.c_str(), text.text.c_str(), 0) == 0);
}

std::optional<std::string> trimmed(const Value& text, std::string_view operation, const Value& pattern) {
  if (!text.is_known() || text.text.size() > kLongestMatch) return std::nullopt;
  const size_t size = text.text.size();
  const bool at_start = operation[0] == '#';
  for (size_t step = 0; step <= size; ++step) {
    const size_t length = operation.size() == 1 ? step : size - step;
    const Truth found = matches(pattern, known(text.text.substr(at_start ? 0 : size - length, length)));
    if (found == Truth::kMaybe) return std::nullopt;
    if (found == Truth::kYes) return text.text.substr(at_start ? length : 0, size - length);
  }
  return text.text;
}

}  // namespace driftgate::shell
