#pragma once

#include <string>
#include <vector>

#include "model/values.hpp"

namespace driftgate {

/// Where a chart or one of its subcharts may read values.
struct ValuesReader {
  ValueKey prefix;        ///< Empty for the chart itself.
  std::string templates;  ///< All of them, as one text.
  Json schema;
};

struct UnknownOverride {
  std::string key;
  std::string likely;  ///< Its likely new name; empty where none stands out.
};

/// The overrides that are not among the defaults, nor in a schema, a template or a free-form map.
/// `earlier` is the installed chart's defaults, which help to tell what is new.
std::vector<UnknownOverride> unknown_overrides(const Json& overrides, const Json& defaults, const Json& earlier,
                                               const std::vector<ValuesReader>& readers);

}  // namespace driftgate
