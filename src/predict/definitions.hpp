#pragma once

#include <string>
#include <vector>

#include "chart/files.hpp"
#include "predict/steps.hpp"

// The CRDs that come with an upgrade. The server answers each dry-run by the CRD that it has now.
namespace driftgate::predict {

/// Sets `definitions` from the files of crds/ that an install applies. Helm 3 leaves a CRD alone that exists, and a
/// server-side install writes over it.
void predict_definitions(kube::Cluster& cluster, const chart::ChartFiles& chart, const Json& values, Scenario& scenario,
                         const redact::Redactor& redactor);

/// The CRDs that the upgrade gives another spec, or makes: from crds/, and then from the templates.
std::vector<const ReleaseObject*> changed_definitions(const Scenario& scenario);

/// Amends the prediction of each custom resource by the CRD that Helm applies before it.
void apply_definitions(kube::Cluster& cluster, const DryRuns& dry_runs, Scenario& scenario);

}  // namespace driftgate::predict
