#pragma once

#include "model/scenario.hpp"

namespace driftgate::traffic {

/// The policies of other APIs (see is_other_policy) that the upgrade creates, deletes or gives other rules.
std::vector<ObjectRef> changed_other_policies(const Scenario& scenario);

/// Names those in the report. One that lists no cut connection would else seem to say that there is none.
void note_other_policies(const Scenario& scenario, Remarks& remarks);

}  // namespace driftgate::traffic
