#pragma once

#include <optional>

#include "helm/render.hpp"
#include "observe/cluster.hpp"
#include "observe/settings.hpp"

namespace driftgate {

struct Target {
  std::string version;
  std::string fingerprint;
  Json defaults;
  Rendering rendering;
  bool renders_with_new_defaults = false;  ///< Tried only where --reuse-values does not render.
};

/// Chooses the chart that the next upgrade would install, and renders it.
class TargetFinder {
 public:
  /// Settles in the Snapshot which Helm upgrades, and how it applies.
  TargetFinder(Cluster& cluster, const Request& request, const Settings& settings, const Release& release,
               Snapshot& snapshot);

  /// Nothing where there is no newer version, or nowhere to look. Shares nothing with the constructor's
  /// Cluster and Snapshot, so it may run on another thread.
  std::optional<Target> find() const;

 private:
  const Settings& settings_;
  const Release& release_;
  Connection connection_;
  Deadline deadline_;
  HelmProgram helm_;
  bool helm_is_acceptable_ = true;
  bool server_validates_ = true;
};

}  // namespace driftgate
