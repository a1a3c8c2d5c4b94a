#pragma once

#include "base/text.hpp"

namespace driftgate::cli {

struct FlagSpec {
  std::string name;
  std::string value;  ///< What the help calls its value, such as FILE. Empty for a switch.
  std::string help;
  char letter = 0;
  Strings choices;
  bool is_helms = false;  ///< It is one of `helm upgrade`, and means the same.

  /// The letter first, where there is one.
  Strings spellings() const { return letter == 0 ? Strings{name} : Strings{{'-', letter}, name}; }
};

/// Every flag of every command.
const std::vector<FlagSpec>& all_flags();

/// By its name or its letter, with the dashes. Null where there is none.
const FlagSpec* find_flag(std::string_view spelling);

}  // namespace driftgate::cli
