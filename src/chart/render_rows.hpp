#pragma once

#include "chart/render_input.hpp"
#include "helm/traits.hpp"

namespace driftgate::chart {

/// A row of the table of Helm's versions that bears on rendering.
struct RenderRow {
  helm::Trait trait;
  /// Where the row applies, as a clause: "templates/a.yaml uses that". Empty where it does not.
  std::function<std::string(const RenderInput&)> find_use;
  bool was_soon_undone = false;  ///< One release had it, so no floating tag stands for that release.
};

const std::vector<RenderRow>& render_rows();

/// The same for .Capabilities.HelmVersion, leaving out a comparison that all these would answer alike.
std::string find_use_of_helm_version(const RenderInput& input, const std::vector<HelmSpan>& helms);

}  // namespace driftgate::chart
