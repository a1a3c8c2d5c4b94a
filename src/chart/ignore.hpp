#pragma once

#include "base/text.hpp"

namespace driftgate {

/// A .helmignore file, with Helm's own reading of it.
class IgnoreRules {
 public:
  /// Throws on a pattern that Helm refuses.
  explicit IgnoreRules(const std::string& text);

  bool ignores(const std::string& path, bool is_folder) const;

 private:
  Strings patterns_;
};

}  // namespace driftgate
