#pragma once

#include "model/plan.hpp"
#include "redact/redactor.hpp"

namespace driftgate::plan {

/// Nothing where the upgrade could not be predicted. A diff is made only `with_diff`.
std::optional<std::vector<Change>> changes_of(const Scenario& scenario, const redact::Redactor& redactor,
                                              bool with_diff);

}  // namespace driftgate::plan
