#pragma once

#include "support/case.hpp"

// Workloads, and what leads to them.
namespace driftgate {

/// Its pods have the label app=NAME and a port named http. `spec` adds to its spec, and `pod` and `container` to
/// theirs.
Json deployment_of(const std::string& name, const std::string& spec = "replicas: 2", const std::string& pod = "",
                   const std::string& container = "");
/// For the pods with that app label. `spec` is laid over its spec.
Json service_for(const std::string& name, const std::string& app, const std::string& spec = "");
/// Each rule is "HOST PATH SERVICE".
Json ingress_of(const std::string& name, const Strings& rules, const std::string& spec = "");
Json autoscaler_for(const std::string& deployment);

/// Deployment web and Service web stay.
Case serving();
/// Makes the last object that was added a hook, which Helm deletes first.
void as_replaced_hook(Case& upgrade);

}  // namespace driftgate
