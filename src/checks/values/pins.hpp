#pragma once

#include <vector>

#include "helm/values.hpp"

namespace driftgate::checks::values {

/// What a new version of a chart means for the overrides. It holds none of their values.
struct Pins {
  /// The chart has another image now, and an override keeps it out.
  struct Image {
    std::string key;
    std::string next;
  };

  std::vector<Image> images;
  Strings needless;  ///< The default has become what they say.
};

Pins pins_among(const Json& overrides, const helm::Defaults& earlier, const helm::Defaults& next);

}  // namespace driftgate::checks::values
