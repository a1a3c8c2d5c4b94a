#pragma once

#include <string>

#include "judge/commands.hpp"
#include "judge/patches.hpp"

// Phrases that several rules use.
namespace driftgate {

/// "NetworkPolicy worker-egress".
std::string name_of(const Snapshot& snapshot, const ObjectRef& ref);
/// "1.4.4", or "the chart" where there is no other version to name.
std::string target_name(const Snapshot& snapshot);
/// "2 h ago (kubectl-patch)"; empty where nothing is known.
std::string when_and_who(const Snapshot& snapshot, const std::optional<Owner>& author);

/// The NetworkPolicy "namespace/name".
ObjectRef policy_ref(const std::string& policy);

/// A finding about the target, whose id changes with the target's content.
Finding target_finding(const Snapshot& snapshot, Rule rule, const std::optional<ObjectRef>& object,
                       const std::string& path, const std::string& content = "");

/// Who, when, and the three values of a patch, fit to be shown.
PatchFacts patch_facts(const Snapshot& snapshot, const ReleaseObject& object, const Patch& patch, const Json& after);

}  // namespace driftgate
