#include "report/picture.hpp"

#include <ranges>
#include <set>

#include "base/diff.hpp"

namespace driftgate::report {
namespace {

constexpr int kMostArrows = 40;

Markup picture_box(const doc::Picture::Box& box) {
  return {"div.node", Markup("b", box.name) + (box.caption.empty() ? Markup() : Markup("small", box.caption))};
}

/// The change is told in words and by the shape of the line, not by colour alone.
Markup picture_arrow(const doc::Picture::Arrow& arrow) {
  const Markup wire = Markup("span.port", arrow.ports) + Markup("span.line", "") +
                      Markup("span.word", replace_all(arrow.change, "-", " "));
  return {"div.arrow." + arrow.change, Markup("div.wire", wire) + picture_box(arrow.to)};
}

/// For each line, whether `other` lacks it. This is a diff, so that a line that occurs twice is matched only once.
std::vector<bool> lines_not_in(const Strings& lines, const Strings& other) {
  std::vector<bool> lacking;
  for (const DiffLine& line : diff_lines(lines, other)) {
    if (line.mark != '+') lacking.push_back(line.mark == '-');
  }
  return lacking;
}

/// Removes the elements that all three lists have, and returns how many. If the patch only reorders them, all stay.
size_t fold_common_elements(doc::ThreeVersions& patch) {
  const std::array lists = {&patch.shipped, &patch.live, &patch.after};
  if (!std::ranges::all_of(lists, &Json::is_array) ||
      std::ranges::is_permutation(list_at(patch.shipped, {}), list_at(patch.live, {})))
    return 0;
  size_t folded = 0;
  for (const Json& element : Json(patch.live)) {
    const auto has_it = [&](const Json* list) { return std::ranges::count(list_at(*list, {}), element) == 1; };
    if (!element.is_structured() || !std::ranges::all_of(lists, has_it)) continue;
    for (Json* list : lists) std::erase(list->get_ref<Json::array_t&>(), element);
    ++folded;
  }
  return folded;
}

Markup version_column(const std::string& name, const std::string& caption, const Json& value, const Json& other,
                      size_t folded) {
  const Strings lines = folded > 0 && value.empty() ? Strings() : doc::value_lines(value);
  const std::vector<bool> changed = lines_not_in(lines, doc::value_lines(other));
  Markup body = value.is_null() ? Markup("i", "absent") : Markup();
  if (folded > 0) body += Markup("i", count_of(folded, "unchanged entry", "unchanged entries"));
  for (size_t i = 0; i < lines.size(); ++i) body += Markup(changed[i] ? "mark" : "span", lines[i]);
  return {"figure", Markup("figcaption", Markup("b", name) + Markup(" " + caption)) + Markup("pre", body)};
}

}  // namespace

Markup connection_picture(const doc::Picture& picture) {
  const auto drawn = picture.arrows | std::views::take(kMostArrows);
  Markup all;
  std::set<std::string> sources;
  for (const auto& first : drawn) {
    if (!sources.insert(first.from.name).second) continue;
    Markup arrows;
    for (const auto& arrow : drawn) {
      if (arrow.from.name == first.from.name) arrows += picture_arrow(arrow);
    }
    all += Markup("div.source", picture_box(first.from) + Markup("div", arrows));
  }
  if (const size_t left_out = picture.arrows.size() - drawn.size(); left_out > 0)
    all += Markup("p.aside", "And " + std::to_string(left_out) + " more; the JSON report has all.");
  return all;
}

Markup three_versions(doc::ThreeVersions patch) {
  const size_t folded = fold_common_elements(patch);
  return {"div.versions", version_column("Shipped", "by the chart", patch.shipped, patch.live, folded) +
                              version_column("Live", "with the patch", patch.live, patch.shipped, folded) +
                              version_column("After", "the upgrade", patch.after, patch.live, folded)};
}

}  // namespace driftgate::report
