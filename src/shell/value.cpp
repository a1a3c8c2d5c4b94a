#include "shell/value.hpp"

#include "base/text.hpp"

namespace driftgate::shell {

Value known(std::string text) { return {{std::move(text)}}; }

Value unknown(std::string what, unsigned origins) { return {{"", std::move(what)}, "", origins}; }

Value unknown_words(std::string what, unsigned origins) { return {{"", std::move(what), true}, "", origins}; }

bool mentions(std::string_view text, std::string_view program) {
  const auto continues = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.'; };
  for (size_t at = text.find(program); at != std::string_view::npos; at = text.find(program, at + 1)) {
    const size_t end = std::min(text.find_first_not_of("34", at + program.size()), text.size());
    const bool starts = at == 0 || !continues(text[at - 1]) || text.substr(0, at).ends_with(":-");
    if (starts && (end == text.size() || (!continues(text[end]) && text[end] != '/'))) return true;
  }
  return false;
}

unsigned origins_of(const Value& value) {
  return value.origins | (mentions(value.text, "helm") || mentions(value.ending, "helm") ? kHelmText : 0U);
}

unsigned origins_of(const Values& values) {
  unsigned all = 0;
  for (const Value& value : values) all |= origins_of(value);
  return all;
}

bool all_known(const Values& values) { return std::ranges::all_of(values, &Value::is_known); }

bool has_word(const Values& words, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(words,
                             [&](const Value& word) { return word.is_known() && is_one_of(word.text, options); });
}

size_t size_of(const Values& values) {
  size_t size = 0;
  for (const Value& value : values) size += sizeof(Value) + value.text.size() + value.ending.size();
  return size;
}

void extend(Value& value, const Value& more) {
  if (!value.is_known() && !more.is_blank()) value.pipeline.clear();
  if (more.is_known()) {
    (value.is_known() ? value.text : value.ending) += more.text;
    return;
  }
  value.origins = origins_of(value) | origins_of(more);
  if (value.is_known()) {
    value.text += more.text;
    value.unresolved = more.unresolved;
    value.pipeline = more.pipeline;
  }
  value.ending = more.ending;
  value.may_split |= more.may_split;
}

Value joined(const Values& values, std::string_view separator) {
  Value all;
  for (size_t i = 0; i < values.size(); ++i) {
    Value item = values[i];
    if (item.may_split) {
      // Words that may be none may bring no separator either.
      item = unknown(item.unresolved, origins_of(item));
      if (values[i].is_answer() && i == 0) item.pipeline = values[i].pipeline;
    } else if (i > 0) {
      extend(all, known(std::string(separator)));
    }
    extend(all, item);
  }
  return all;
}

Value either(const Value& one, const Value& other, const std::string& difference) {
  if (one == other) return one;
  const bool are_known = one.is_known() && other.is_known();
  Value both = unknown(are_known ? difference : (one.is_known() ? other : one).unresolved);
  both.origins = origins_of(one) | origins_of(other);
  both.text.assign(one.text.begin(), std::ranges::mismatch(one.text, other.text).in1);
  both.may_split = one.may_split || other.may_split;
  if (one.ending == other.ending) both.ending = one.ending;
  if (one.text == other.text && one.pipeline == other.pipeline) both.pipeline = one.pipeline;
  return both;
}

Values either(const Values& one, const Values& other, const std::string& difference) {
  Values both;
  const size_t shared = std::min(one.size(), other.size());
  for (size_t i = 0; i < shared; ++i) both.push_back(either(one[i], other[i], difference));
  if (one.size() == other.size()) return both;
  if (both.empty() || !both.back().may_split) both.push_back(unknown_words(difference));
  both.back() = unknown_words(both.back().unresolved, origins_of(one) | origins_of(other));
  return both;
}

}  // namespace driftgate::shell
