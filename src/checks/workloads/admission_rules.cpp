#include "checks/workloads/admission.hpp"
#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "rules/wording.hpp"

namespace driftgate::checks::workloads {

kube::ApiRequest pod_dry_run(Inventory& inventory, const ReleaseObject& workload, const Json& version) {
  const std::string& home = workload.ref.namespace_name;
  const Json& made_from = pod_template(version);
  Json pod = {{"apiVersion", "v1"}, {"kind", "Pod"}, {"spec", at(made_from, {"spec"})}};
  pod["metadata"] = {{"generateName", "driftgate-"},
                     {"labels", at(made_from, {"metadata", "labels"})},
                     {"annotations", at(made_from, {"metadata", "annotations"})}};
  Json& spec = pod["spec"];
  for (const Json& claim : list_at(version, {"spec", "volumeClaimTemplates"})) {
    const Json& name = at(claim, {"metadata", "name"});
    Json::array_t volumes = list_at(spec, {"volumes"});
    std::erase_if(volumes, [&](const Json& volume) { return at(volume, {"name"}) == name; });
    volumes.push_back({{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}});
    spec["volumes"] = std::move(volumes);
  }
  for (const kube::Reference& reference : kube::required_references(version)) {
    const Json* named = is_admitted_with_pod(reference) ? inventory.now(reference.to) : nullptr;
    if (named == nullptr || !named->is_null()) continue;
    spec.erase(split(reference.path, '.').back());
    if (reference.to.kind == "ServiceAccount") spec.erase("serviceAccount");
  }
  return {"POST", kube::api_path("v1", "pods", home) + "?dryRun=All", std::move(pod)};
}

void judge_refused_pods(const Scenario& scenario, const std::vector<RefusedPods>& refused, Drafts& findings) {
  for (const auto& [workload, reason, is_old, was_tried] : refused) {
    Draft finding = rules::target_finding(scenario, kPodsRefused, workload->ref, "");
    if (is_old || is_idle(*workload)) finding.action = Action::kWarn;
    finding.summary = Text("Admission ") + (is_old ? "already refuses the pods of " : "would refuse the new pods of ") +
                      scenario.named(workload->ref);
    finding.detail =
        Text("Helm can succeed, and yet none starts") + (was_tried ? ". The server says: " : ": ") + reason;
    finding.facts = {{"reason", reason}, {"alreadyThere", is_old}};
    add_chart_remedy(scenario, "make pods that this namespace admits, or change what it admits", finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::workloads
