#pragma once

#include "plan/session.hpp"

namespace driftgate::query {

// Questions that need no release. Each throws an Error where it cannot be answered.

struct Reply {
  std::string text;
  Json json;
  bool is_clear = false;
  bool is_unknown = false;  ///< The answer depends on something that driftgate does not understand.
};

/// The connections that differ between two files or folders. An empty `home` is guessed from the files.
Reply diff_policies(const std::string& old_path, const std::string& new_path, std::string home);

/// Whether one connection is allowed: by the files in `paths`, or without any by the cluster.
Reply check_connection(const plan::Scope& scope, const Strings& paths, const std::string& source,
                       const std::string& destination, const std::string& port);

/// Whether the chart in `folder` would reuse a version number of the branch `against`, or of the scope's repository.
Reply check_chart_version(const plan::Scope& scope, const std::string& folder, const std::string& against);

}  // namespace driftgate::query
