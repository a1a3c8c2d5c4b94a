#pragma once

#include "model/plan.hpp"
#include "predict/renderer.hpp"

namespace driftgate::plan {

/// For Plan::not_predicted, once the plan has its changes. `inputs` is null where the release could not be read.
Strings not_predicted(const Plan& plan, const Scenario& scenario, const predict::Inputs* inputs);

}  // namespace driftgate::plan
