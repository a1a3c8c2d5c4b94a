#include "rules/check.hpp"

namespace driftgate {

// The id of a finding about an object may follow what is rendered, so there the object and the path decide.
bool Future::holds_too(const Finding& finding) const {
  return std::ranges::any_of(findings, [&](const Finding& other) {
    if (other.action != Action::kHold) return false;
    if (!finding.object) return other.id == finding.id;
    return other.object && other.object->identity() == finding.object->identity() &&
           (other.rule != finding.rule || other.path == finding.path);
  });
}

}  // namespace driftgate
