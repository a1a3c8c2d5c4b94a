#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace driftgate::inline base {

/// What could not be done and why, and what the user can do about it.
class Error : public std::runtime_error {
 public:
  /// Set where an answer of the server or of Helm comes in, so that no later code has to read the text.
  enum class Kind : uint8_t {
    kOther,
    kNoRight,
    kFault,    ///< The other side could not say yes or no. It may on the next run.
    kSilence,  ///< A fault in which no answer came at all.
  };

  explicit Error(const std::string& cause, const std::string& cure = "", Kind kind = Kind::kOther)
      : std::runtime_error(cause), cure_(cure), kind_(kind) {}

  std::string cause() const { return what(); }
  std::string cure() const { return cure_.what(); }
  Kind kind() const { return kind_; }
  bool is_fault() const { return kind_ == Kind::kFault || kind_ == Kind::kSilence; }

  /// Cause and cure on one line.
  std::string sentence() const {
    return cure().empty() ? cause() : cause() + (cause().ends_with('?') ? " " : ". ") + cure();
  }

  /// The same error, told from one level up: "cannot read the release: <cause>".
  Error within(const std::string& doing) const { return Error(doing + ": " + cause(), cure(), kind_); }

 private:
  std::runtime_error cure_;  // Unlike a string, copies without throwing.
  Kind kind_;
};

}  // namespace driftgate::inline base
