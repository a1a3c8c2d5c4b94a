#include "checks/workloads/admission.hpp"
#include "checks/workloads/check.hpp"
#include "rules/wording.hpp"
#include "traffic/label_changes.hpp"

// Where webhooks cannot be listed, two dry-runs of a pod still show whether its labels matter to one that changes it.
namespace driftgate::checks::workloads {
namespace {

using Fields = std::map<std::string, Json>;

void add_fields(const Json& value, const std::string& path, Fields& fields) {
  fields[path] = value.is_structured() ? Json() : value;
  for (const auto& [key, part] : map_at(value, {})) add_fields(part, path + "." + key, fields);
  size_t index = 0;
  for (const Json& element : list_at(value, {})) {
    const std::string name = text_at(element, {"name"});
    // The token's volume has another name in each pod.
    if (!name.starts_with("kube-api-access-"))
      add_fields(element, path + "[" + (name.empty() ? std::to_string(index++) : "name=" + name) + "]", fields);
  }
}

Fields fields_of(const Json& pod) {
  Fields fields;
  add_fields(at(pod, {"spec"}), "spec", fields);
  for (const std::string part : {"labels", "annotations"})
    add_fields(at(pod, {"metadata", part}), "metadata." + part, fields);
  return fields;
}

bool agree_on(const std::string& path, const Fields& one, const Fields& other) {
  return one.contains(path) ? other.contains(path) && one.at(path) == other.at(path) : !other.contains(path);
}

/// What admission sets in today's pod, and leaves alone once that has the new labels. Nothing if either is not
/// admitted.
std::optional<Strings> lost_mutations(Inventory& inventory, const ReleaseObject& workload, kube::ApiClient& api) {
  const kube::ApiRequest today = pod_dry_run(inventory, workload, workload.live);
  const Json next = pod_dry_run(inventory, workload, workload.expected()).body;
  kube::ApiRequest relabelled = today;
  relabelled.body.edit()["metadata"] = next["metadata"];
  const std::vector<kube::ApiResponse> answers = api.ask_all({today, relabelled});
  if (!answers[0].ok() || !answers[1].ok()) return std::nullopt;
  const Fields sent = fields_of(today.body);
  const Fields sent_relabelled = fields_of(relabelled.body);
  const Fields admitted_relabelled = fields_of(answers[1].body);
  const Fields from_chart = fields_of(next);
  Strings lost;
  const Fields admitted = fields_of(answers[0].body);
  for (const auto& [path, value] : admitted) {
    const bool is_within_last =
        !lost.empty() && (path.starts_with(lost.back() + ".") || path.starts_with(lost.back() + "["));
    if (!is_within_last && !agree_on(path, admitted, sent) && !agree_on(path, admitted, from_chart) &&
        agree_on(path, admitted_relabelled, sent_relabelled))
      lost.push_back(path);
  }
  return lost;
}

/// A dry-run meets the webhooks as they are today.
bool changes_webhooks(const Scenario& scenario) {
  return std::ranges::any_of(scenario.objects, [](const ReleaseObject& object) {
    return at(object.live, {"webhooks"}) != at(object.expected(), {"webhooks"});
  });
}

}  // namespace

std::vector<LostMutation> gather_unseen_webhooks(Inventory& inventory, rules::Lookups& lookups, Remarks& remarks) {
  const Scenario& scenario = inventory.scenario();
  const Outside& outside = inventory.outside();
  std::vector<LostMutation> found;
  for (const ReleaseObject& object : scenario.objects) {
    const traffic::LabelChanges changes = traffic::label_changes(object);
    const std::string& home = object.ref.namespace_name;
    std::vector<RbacAccess> missing = outside.unlisted_webhooks;
    if (inventory.worlds().neighbours.missing_to_get({"v1", "Namespace", "", home}))
      missing.push_back({"get", "", "namespaces", home});
    if (changes.empty() || missing.empty()) continue;
    const Text change = traffic::describe_change(scenario, object, changes);
    const bool is_namespace = object.ref.is("", "Namespace");
    const bool can_try = !is_namespace && !scenario.subject.is_local && !changes_webhooks(scenario);
    if (const auto lost = can_try ? lost_mutations(inventory, object, lookups.cluster.api()) : std::nullopt) {
      if (!lost->empty()) found.push_back({object.ref, change, *lost});
    } else if (is_namespace || !changes.lost.empty()) {
      remarks.blind_spots.push_back({std::string(kWebhookScopeChanges.name), object.ref, change,
                                     "whether a webhook would stop applying", missing});
    }
  }
  return found;
}

void judge_lost_mutations(const Scenario& scenario, const std::vector<LostMutation>& lost, Drafts& findings) {
  for (const LostMutation& one : lost) {
    const auto is_told = [&](const Draft& other) {
      return other.rule == kWebhookScopeChanges && other.blocks() &&
             other.object->identity() == one.workload.identity();
    };
    if (std::ranges::any_of(findings, is_told)) continue;
    Draft finding = rules::target_finding(scenario, kWebhookScopeChanges, one.workload, labels_path(one.workload));
    finding.summary = "A webhook would stop applying: the " + scenario.operation() + " " + one.change;
    finding.detail = "In a dry-run, admission sets " + some_names(one.fields, 3) +
                     " in today's pod, and not in one with the new labels.";
    finding.facts = {{"change", Text("stops")}, {"fields", as_names(one.fields)}};
    add_chart_remedy(scenario, "leave those labels as they are", finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::workloads
