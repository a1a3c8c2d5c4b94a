#pragma once

#include <map>

#include "base/text.hpp"

namespace driftgate::chart {

/// What a chart holds, whatever its version number and however it was packaged: a hash for each file.
struct Content {
  std::map<std::string, std::string> working;  ///< Files that can change what an upgrade does.
  std::map<std::string, std::string> inert;    ///< Documentation and tests.

  std::string fingerprint() const;
  bool operator==(const Content&) const = default;
};

/// The files that differ, or that only one side has.
struct ContentChange {
  Strings working;
  Strings inert;

  bool empty() const { return working.empty() && inert.empty(); }
  /// "a, b and 2 more", the working files first.
  std::string text() const;
};

ContentChange compare_content(const Content& a, const Content& b);

/// Without the files whose path starts with `prefix`.
Content without_files(Content content, std::string_view prefix);

}  // namespace driftgate::chart
