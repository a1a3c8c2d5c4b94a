#include "chart/render_gap.hpp"

#include "base/error.hpp"
#include "chart/render_rows.hpp"

namespace driftgate::chart {
namespace {

constexpr std::string_view kSupplyHelm =
    "Supply the upgrader's Helm with --helm PATH, or in driftgate's CronJob with the chart value helm.image.";

[[noreturn]] void throw_gap(const std::string& row, const std::string& use, const HelmSpan& upgraders,
                            const HelmSpan& rendering, bool is_open) {
  throw Error(row + ", and " + use + "; the upgrader's Helm is " +
                  (upgraders.name.empty() ? "not known" : (is_open ? "known only as " : "") + upgraders.name) +
                  ", and Helm " + rendering.name + " renders here",
              (is_open ? std::string(helm::kPinHelm) + " " : "") + std::string(kSupplyHelm));
}

}  // namespace

void require_same_render(const HelmSpan& upgraders, const HelmSpan& rendering, const ChartFiles& chart,
                         const Json& values) {
  if (helm::is_same_release(upgraders, rendering)) return;
  const RenderInput input(chart, values);
  for (const RenderRow& row : render_rows()) {
    std::optional<bool> theirs = helm::agreed_on(upgraders, row.trait);
    if (row.was_soon_undone) theirs = theirs.value_or(false);
    if (theirs && theirs == helm::agreed_on(rendering, row.trait)) continue;
    if (const std::string use = row.find_use(input); !use.empty())
      throw_gap(helm::describe_row(row.trait), use, upgraders, rendering, !theirs);
  }
  if (const std::string use = find_use_of_helm_version(input, {upgraders, rendering}); !use.empty()) {
    throw_gap("each Helm gives its own .Capabilities.HelmVersion", use, upgraders, rendering,
              !helm::is_same_release(upgraders, upgraders));
  }
}

}  // namespace driftgate::chart
