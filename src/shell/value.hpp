#pragma once

#include "shell/script.hpp"

namespace driftgate::shell {

/// What went into an unknown value, as bits.
enum Origin : unsigned {
  kInstalled = 1U,   ///< An answer about which version is installed.
  kPublished = 2U,   ///< An answer about which version is published.
  kHelmText = 4U,    ///< Text that mentions helm.
  kStatus = 8U,      ///< An answer about the status of a release.
  kAscending = 16U,  ///< Those two versions, sorted.
  kDescending = 32U,
  kPicked = 64U,     ///< The first or the last of them.
  kCompared = 128U,  ///< What a program prints that is given both.

  kBothVersions = kInstalled | kPublished,
};

/// Text, as far as it is known.
struct Value : ShellWord {
  std::string ending;  ///< Of an unknown value, its certain end.
  unsigned origins = 0;

  bool is(std::string_view other) const { return is_known() && text == other; }
  bool is_blank() const { return is_known() && text.find_first_not_of('\n') == std::string::npos; }
  /// Whether it is nothing but what its pipeline prints.
  bool is_answer() const { return text.empty() && !pipeline.empty(); }
  bool operator==(const Value&) const = default;
};

/// A list in which a value that may split stands for any number.
using Values = std::vector<Value>;

Value known(std::string text);
Value unknown(std::string what, unsigned origins = 0);
Value unknown_words(std::string what, unsigned origins = 0);

/// Whether the text has the name as a word of its own, or as the end of a path.
bool mentions(std::string_view text, std::string_view program);
/// With kHelmText also for what is known of the text.
unsigned origins_of(const Value& value);
unsigned origins_of(const Values& values);
bool all_known(const Values& values);
bool has_word(const Values& words, std::initializer_list<std::string_view> options);
size_t size_of(const Values& values);

void extend(Value& value, const Value& more);
Value joined(const Values& values, std::string_view separator);

/// What holds of both. Where known values differ, `difference` is the reason.
Value either(const Value& one, const Value& other, const std::string& difference);
Values either(const Values& one, const Values& other, const std::string& difference);

}  // namespace driftgate::shell
