#pragma once

#include "base/json.hpp"

namespace driftgate::redact {

/// A count, a quantity, a duration or a truth value, wherever it stands. A long number may be a PIN.
bool is_measure(const Json& value);

/// Where in an object a value stands, as far as that tells a typed value from free text. What is not known to be typed
/// is free text.
class FieldPosition {
 public:
  /// Where only a measure is typed.
  FieldPosition() = default;
  static FieldPosition top_of(std::string_view api_version);

  /// The elements of a list stand where the list does.
  FieldPosition within(std::string_view field) const;

  /// Whether this scalar is something that no one would use for a secret: a measure, a name, an image, a selector.
  bool is_typed(const Json& value) const;

  /// The value with `(redacted)` for all its free text.
  Json typed_part_of(Json value) const;

 private:
  enum class Zone : uint8_t { kFree, kBuiltIn, kCustom, kSelector };
  Zone zone_ = Zone::kFree;
  bool is_typed_field_ = false;
};

}  // namespace driftgate::redact
