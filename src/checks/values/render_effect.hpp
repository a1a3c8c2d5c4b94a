#pragma once

#include "base/shared_json.hpp"
#include "model/object.hpp"

namespace driftgate::checks::values {

/// How one object would be rendered differently with the chart's new defaults. It holds no values.
struct RenderEffect {
  enum class Kind : uint8_t { kMissing, kLingers, kDiffers };
  ObjectRef object;
  Kind kind = Kind::kDiffers;
  Strings fields;

  bool operator==(const RenderEffect& other) const {
    return object.identity() == other.object.identity() && kind == other.kind && fields == other.fields;
  }
};

using Render = std::vector<SharedJson>;

/// Each side is one or more renders with the same values. What varies among those is generated, not a difference.
std::vector<RenderEffect> render_effects(const std::vector<Render>& reused, const std::vector<Render>& fresh);

}  // namespace driftgate::checks::values
