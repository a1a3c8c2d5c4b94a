#pragma once

#include <set>
#include <string>

#include "redact/text_set.hpp"

namespace driftgate::redact {

/// Marks stretches of a text, and then writes it without them. For the Redactor.
class Censor {
 public:
  /// The text must outlive it.
  Censor(std::string_view text, const std::vector<Stretch>& names);

  /// But for those that are a name, or a part of one.
  void hide_known(const std::vector<Stretch>& found);
  /// A word that is the greater part of one of these: an error quotes a value only as far as it was read.
  void hide_pieces_of(const std::set<std::string>& values);
  void hide_what_looks_secret();

  std::string result() const;

 private:
  void hide(size_t start, size_t end);
  bool is_in_name(size_t start, size_t end) const;

  std::string_view text_;
  std::vector<bool> hidden_;
  std::vector<Stretch> names_;  ///< Both their starts and their ends ascend.
};

}  // namespace driftgate::redact
