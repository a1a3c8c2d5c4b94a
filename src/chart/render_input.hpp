#pragma once

#include "chart/defaults.hpp"

namespace driftgate::chart {

/// One `{{ ... }}` of a template.
struct TemplateAction {
  std::string path;  ///< Of its file, from the top chart.
  std::string text;
  Strings words;  ///< What is outside its quotes, split at white space, pipes and brackets.

  bool has_any(std::initializer_list<std::string_view> wanted) const;
};

/// What a render depends on, read without rendering.
struct RenderInput {
  RenderInput(const ChartFiles& chart, const Json& given);

  /// Whether a render could tell a null at this key from no key: the map around it is printed or walked, or a schema
  /// gives the key a type. A plain `.Values.a.b` is nil either way.
  bool shows_null_at(const helm::ValueKey& key) const;

  const ChartFiles& files;
  const Json& values;
  helm::Defaults defaults;
  std::vector<TemplateAction> actions;                   ///< Of the templates, and of the values, which `tpl` may run.
  std::vector<std::pair<helm::ValueKey, Json>> schemas;  ///< Each with the key of its subchart.
};

}  // namespace driftgate::chart
