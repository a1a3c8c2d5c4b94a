#pragma once

#include "model/scenario.hpp"
#include "netpol/box.hpp"

namespace driftgate::traffic {

/// Without those that change with each version of a chart: `app.kubernetes.io/*`, `helm.sh/chart`, `chart`, `version`
/// and checksums.
netpol::Labels without_routine_labels(netpol::Labels labels);

/// What the upgrade does to the labels of a Namespace, or of a workload's pods. Routine labels are left out.
struct LabelChanges {
  Strings lost;  ///< The keys that are dropped, or get another value.
  Strings added;

  bool empty() const { return lost.empty() && added.empty(); }
};

/// Empty for a hook, and for an object that comes or goes.
LabelChanges label_changes(const ReleaseObject& object);

/// "changes the label mesh of the pods of Deployment web".
Text describe_change(const Scenario& scenario, const ReleaseObject& object, const LabelChanges& changes);

/// Whether a patch or the upgrade changes the spec of this NetworkPolicy.
bool policy_changes(const ReleaseObject& object);

}  // namespace driftgate::traffic
