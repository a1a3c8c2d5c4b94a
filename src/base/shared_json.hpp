#pragma once

#include <memory>

#include "base/json.hpp"

namespace driftgate::inline base {

/// A JSON value whose copies share one tree. An object of a release has many versions, most of them equal, and each
/// Scenario has them all again. It reads as a `const Json&`, until it is assigned to or edited.
class SharedJson {
 public:
  SharedJson() = default;
  // NOLINTBEGIN(google-explicit-constructor, hicpp-explicit-conversions): it stands in for a Json.
  SharedJson(Json value) : value_(value.is_null() ? nullptr : std::make_shared<Json>(std::move(value))) {}
  operator const Json&() const { return **this; }
  // NOLINTEND(google-explicit-constructor, hicpp-explicit-conversions)

  const Json& operator*() const {
    static const Json none;
    return value_ ? *value_ : none;
  }
  const Json* operator->() const { return &**this; }
  bool is_null() const { return (**this).is_null(); }

  /// For a change that no copy sees. Do not keep the reference past the next copy.
  Json& edit() {
    if (value_.use_count() != 1) value_ = std::make_shared<Json>(**this);
    return *value_;
  }

  /// Gives up its own tree for the other's, if they are equal.
  void share_with(const SharedJson& other) {
    if (*this == other) value_ = other.value_;
  }

  bool operator==(const SharedJson& other) const { return value_ == other.value_ || **this == *other; }
  bool operator==(const Json& other) const { return **this == other; }

 private:
  std::shared_ptr<Json> value_;
};

}  // namespace driftgate::inline base
