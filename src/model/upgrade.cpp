#include "model/upgrade.hpp"

namespace driftgate::inline model {

std::string to_string(ValuesMode mode) {
  switch (mode) {
    case ValuesMode::kReuse:
      return "reuse-values";
    case ValuesMode::kResetThenReuse:
      return "reset-then-reuse-values";
    case ValuesMode::kReset:
      return "reset-values";
    case ValuesMode::kDefault:
      break;
  }
  return "default";
}

std::string to_string(ApplyMethod method) { return method == ApplyMethod::kServerSide ? "server-side" : "client-side"; }

bool discards_overrides(ValuesMode mode, const Json& given) {
  return mode == ValuesMode::kReset || (mode == ValuesMode::kDefault && !given.empty());
}

}  // namespace driftgate::inline model
