#pragma once

#include "model/plan.hpp"

// The only places that make a Plan, and so screen all that goes into one.
namespace driftgate::plan {

/// The findings have their final actions. The verdict follows from them and from the errors.
Plan assemble_plan(const Subject& subject, const Drafts& findings, const Remarks& remarks,
                   const redact::Redactor& redactor);

/// For a release, or an upgrader, that could not be looked at.
Plan failed_plan(const Subject& subject, const std::vector<Error>& errors);

}  // namespace driftgate::plan
