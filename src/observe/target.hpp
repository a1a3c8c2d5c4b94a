#pragma once

#include <optional>

#include "chart/target.hpp"
#include "helm/render.hpp"
#include "observe/cluster.hpp"
#include "observe/settings.hpp"

namespace driftgate {

struct Target {
  Charts charts;
  Rendering rendering;  ///< Of `charts.target`, if there is one.
  /// With --reset-then-reuse-values, where --reuse-values hides a default.
  std::optional<Rendering> fresh;
  std::optional<std::vector<RenderEffect>> effects;  ///< How the two differ, where both render.
  std::vector<Skipped> skipped;
};

/// Chooses the chart that the next upgrade would install, and renders it.
class TargetFinder {
 public:
  /// Settles in the Snapshot which Helm upgrades, and how it applies.
  TargetFinder(Cluster& cluster, const Request& request, const Settings& settings, const Release& release,
               Snapshot& snapshot);

  /// Renders nothing where there is no newer version. Shares nothing with the constructor's Cluster and Snapshot,
  /// so it may run on another thread.
  Target find() const;

 private:
  /// Starts helm, so it waits until that is needed.
  HelmProgram identify() const;
  void check_helm(Target& target) const;
  Rendering render(const TargetChart& chart, ValuesMode mode) const;
  void compare_values_modes(Target& target) const;

  std::string helm_version_;  ///< The upgrader's.
  int64_t helm_major_ = 0;
  std::string helm_path_;
  bool helm_was_chosen_;
  const Settings& settings_;
  const Release& release_;
  Connection connection_;
  Deadline deadline_;
  bool server_validates_ = true;
};

}  // namespace driftgate
