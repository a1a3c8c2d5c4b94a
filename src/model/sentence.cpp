#include "model/sentence.hpp"

#include "model/remedy.hpp"

namespace driftgate::inline model {
namespace {

using Pieces = std::vector<Text::Piece>;

std::string show_pieces(const Pieces& pieces, const redact::Redactor& redactor, redact::Reader reader);

std::string show_piece(const Text::Piece& piece, const redact::Redactor& redactor, redact::Reader reader) {
  using enum Text::Kind;
  switch (piece.kind) {
    case kOwn:
      return piece.text;
    case kName:
      return redactor.without_secrets(piece.text);
    case kFree:
      return reader == redact::Reader::kPerson ? redactor.without_secrets(piece.text)
                                               : show_pieces(piece.parts, redactor, reader);
    case kMessage:
      // Joining the lines can bring the parts of a secret together.
      return redactor.without_secrets(redact::as_one_line(redactor.scrub_error(piece.text, reader)));
    case kCommand: {
      const Remedy run{.commands = {{mapped(piece.parts, &Text::Piece::text)}}};
      return remedy_lines({redacted(run, redactor, reader)}).front();
    }
    case kForeign:
      break;
  }
  return redactor.by_origin(piece.text, reader);
}

std::string show_pieces(const Pieces& pieces, const redact::Redactor& redactor, redact::Reader reader) {
  std::string shown;
  for (const Text::Piece& piece : pieces) shown += show_piece(piece, redactor, reader);
  return shown;
}

Text::Piece json_escaped(const Text::Piece& piece) {
  const std::string quoted = to_text(piece.text);
  return {piece.kind, quoted.substr(1, quoted.size() - 2), mapped(piece.parts, json_escaped)};
}

Json piece_json(const Text::Piece& piece) {
  return Json::array({static_cast<int>(piece.kind), piece.text, mapped(piece.parts, piece_json)});
}

Text::Piece piece_from(const Json& json) {
  return {static_cast<Text::Kind>(json[0].get<int>()), json[1].get<std::string>(), mapped(json[2], piece_from)};
}

}  // namespace

Text::Text(Piece piece) {
  if (!piece.text.empty()) pieces_.push_back(std::move(piece));
}

Text& Text::operator+=(const Text& more) {
  append(pieces_, more.pieces_);
  return *this;
}

std::string Text::raw() const { return join(mapped(pieces_, &Piece::text), ""); }

std::string Text::shown(const redact::Redactor& redactor, redact::Reader reader) const {
  return show_pieces(pieces_, redactor, reader);
}

Text as_own(std::string_view words) { return Text(Text::Piece{Text::Kind::kOwn, std::string(words)}); }

Text as_name(const std::string& name) { return Text(Text::Piece{Text::Kind::kName, name}); }

Texts as_names(const Strings& names) { return mapped(names, as_name); }

Text as_foreign(const std::string& text) { return text; }

Text as_free_text(const std::string& for_person, const Text& for_log) {
  return for_person == for_log.raw() ? for_log : Text(Text::Piece{Text::Kind::kFree, for_person, for_log.pieces()});
}

Text as_message(const std::string& message) { return Text(Text::Piece{Text::Kind::kMessage, message}); }

Text as_command(const Strings& argv) {
  const auto word = [](const std::string& text) { return Text::Piece{.text = text}; };
  return Text(Text::Piece{Text::Kind::kCommand, typed(argv), mapped(argv, word)});
}

Text join_texts(const Texts& texts, const char* separator) {
  Text joined;
  for (const Text& text : texts) joined += (&text == &texts.front() ? "" : separator) + text;
  return joined;
}

Text some_of(const Texts& texts, size_t most) {
  if (texts.size() <= most) return join_texts(texts, ", ");
  return join_texts(Texts(texts.data(), &texts[most]), ", ") + " and " + as_number(texts.size() - most) + " more";
}

Text some_names(const Strings& names, size_t most) { return some_of(as_names(names), most); }

Text counted(size_t count, const char* singular) { return as_number(count) + " " + singular + (count == 1 ? "" : "s"); }

Text json_quoted(const Text& text) {
  Text quoted = "\"";
  for (const Text::Piece& piece : text.pieces()) quoted += Text(json_escaped(piece));
  return quoted + "\"";
}

// A binary value marks a Text. No parsed document has one, so nothing from outside can pass for our own words.
void to_json(Json& json, const Text& text) {
  json = Json::array({Json::binary({}), mapped(text.pieces(), piece_json)});
}

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(as_name(name)); }

Json shown_json(const Json& json, const redact::Redactor& redactor, redact::Reader reader) {
  if (json.is_string()) return redactor.by_origin(plain_text(json), reader);
  if (!json.is_structured()) return redactor.without_secrets_in(json);
  if (json.is_array() && !json.empty() && json[0].is_binary())
    return show_pieces(mapped(json[1], piece_from), redactor, reader);
  Json shown = json;
  for (Json& part : shown) part = shown_json(part, redactor, reader);
  return shown;
}

}  // namespace driftgate::inline model
