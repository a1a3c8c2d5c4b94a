#pragma once

#include <string>

#include "model/plan.hpp"

namespace driftgate {

struct TextStyle {
  bool colour = false;
  bool verbose = false;  ///< Every finding, with its values, and where each setting came from.
};

std::string report_text(const Report& report, const TextStyle& style);

}  // namespace driftgate
