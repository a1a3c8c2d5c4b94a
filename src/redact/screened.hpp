#pragma once

#include <memory>

#include "redact/redactor.hpp"

namespace driftgate::redact {

/// A T that anyone may read. The only way to make one leads through a Redactor, by `redacted(raw, redactor, reader)`.
/// A Plan holds its texts in this type, so whatever is stored, announced or logged from a Plan is safe as it is.
template <typename T>
class Screened : public T {
 public:
  template <typename Raw = T>
  Screened(const Raw& raw, const Redactor& redactor)
      : T(redacted(raw, redactor, Reader::kAnyone)),
        for_person_(std::make_shared<const T>(redacted(raw, redactor, Reader::kPerson))) {}

  /// Brings back the free text. Only for what is about to be shown to a person.
  void reveal() { static_cast<T&>(*this) = *for_person_; }

 private:
  std::shared_ptr<const T> for_person_;
};

}  // namespace driftgate::redact
