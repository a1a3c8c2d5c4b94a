#pragma once

#include "merge/owners.hpp"
#include "model/finding.hpp"
#include "model/scenario.hpp"

// Phrases that several rules use.
namespace driftgate {

/// "1.4.4", or "the chart" where there is no other version to name.
std::string target_name(const Scenario& scenario);
/// "2 h ago (kubectl-patch)"; empty where nothing is known.
std::string when_and_who(const Scenario& scenario, const std::optional<Owner>& author);

/// The NetworkPolicy "namespace/name".
ObjectRef policy_ref(const std::string& policy);

/// A finding about the target, whose id changes with the target's content.
Finding target_finding(const Scenario& scenario, const Rule& rule, const std::optional<ObjectRef>& object,
                       const std::string& path, const std::string& content = "");

}  // namespace driftgate
