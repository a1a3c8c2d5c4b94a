#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace driftgate {

/// What could not be done and why, and what the user can do about it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, const std::string& cure = "") : std::runtime_error(cause), cure_(cure) {}

  std::string cause() const { return what(); }
  std::string cure() const { return cure_.what(); }

  /// Cause and cure on one line.
  std::string sentence() const {
    return cure().empty() ? cause() : cause() + (cause().ends_with('?') ? " " : ". ") + cure();
  }

  /// The same error, told from one level up: "cannot read the release: <cause>".
  Error within(const std::string& doing) const { return Error(doing + ": " + cause(), cure()); }

 private:
  std::runtime_error cure_;  // Unlike a string, copies without throwing.
};

}  // namespace driftgate
