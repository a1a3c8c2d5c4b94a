#include "checks/workloads/scheduling.hpp"

#include "checks/workloads/admission.hpp"
#include "merge/stored_form.hpp"
#include "world/workloads.hpp"

namespace driftgate::checks::workloads {
namespace {

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr double kMostPodsOnANode = 1000;

const Json& pod_spec(const Json& workload) { return at(pod_template(workload), {"spec"}); }

/// An operator that is not known here is taken to match.
bool meets(const Json& labels, const Json& expression) {
  const std::string test = text_at(expression, {"operator"});
  const Json& value = at(labels, {text_at(expression, {"key"})});
  const bool is_in = value.is_string() && is_listed(plain_text(value), strings_at(expression, {"values"}));
  if (is_one_of(test, {"In", "NotIn"})) return is_in == (test == "In");
  return !is_one_of(test, {"Exists", "DoesNotExist"}) || value.is_null() == (test == "DoesNotExist");
}

bool matches(const Json& labels, const Json& wanted, const Json& selector) {
  return std::ranges::all_of(map_at(wanted, {}),
                             [&](const auto& label) { return at(labels, {label.first}) == label.second; }) &&
         std::ranges::all_of(list_at(selector, {"matchExpressions"}),
                             [&](const Json& one) { return meets(labels, one); });
}

bool tolerates(const Json& pod, const Json& taint) {
  // Those of Kubernetes itself come and go with the node's health.
  if (text_at(taint, {"effect"}) == "PreferNoSchedule" || text_at(taint, {"key"}).starts_with("node.kubernetes.io/"))
    return true;
  return std::ranges::any_of(list_at(pod, {"tolerations"}), [&](const Json& toleration) {
    const auto allows = [&](const char* field) {
      return is_one_of(text_at(toleration, {field}), {"", text_at(taint, {field})});
    };
    return allows("effect") && allows("key") &&
           (text_at(toleration, {"operator"}) == "Exists" ||
            text_at(toleration, {"value"}) == text_at(taint, {"value"}));
  });
}

bool may_run_on(const Json& node, const Json& pod) {
  const Json& labels = at(node, {"metadata", "labels"});
  const auto& terms = list_at(pod, {"affinity", "nodeAffinity", kRequired, "nodeSelectorTerms"});
  return matches(labels, at(pod, {"nodeSelector"}), nullptr) &&
         (terms.empty() ||
          std::ranges::any_of(terms, [&](const Json& term) { return matches(labels, nullptr, term); })) &&
         std::ranges::all_of(list_at(node, {"spec", "taints"}),
                             [&](const Json& taint) { return tolerates(pod, taint); });
}

bool is_one_to_a_node(const Json& workload) {
  for (const Json* container : world::running_containers(workload)) {
    for (const Json& port : list_at(*container, {"ports"})) {
      if (integer_at(port, {"hostPort"}) != 0 || flag_at(pod_spec(workload), {"hostNetwork"})) return true;
    }
  }
  return std::ranges::any_of(list_at(pod_spec(workload), {"affinity", "podAntiAffinity", kRequired}),
                             [&](const Json& term) {
                               return text_at(term, {"topologyKey"}) == "kubernetes.io/hostname" &&
                                      matches(world::labels_of(workload), at(term, {"labelSelector", "matchLabels"}),
                                              at(term, {"labelSelector"}));
                             });
}

}  // namespace

Json demands_of(const Json& workload) {
  const Json& pod = pod_spec(workload);
  return Json::array({at(pod, {"nodeSelector"}), at(pod, {"affinity", "nodeAffinity", kRequired}),
                      at(pod, {"tolerations"}), resources_of(pod)});
}

bool excludes_its_like(const Json& workload) {
  return is_one_to_a_node(workload) || !resources_of(pod_spec(workload)).empty();
}

int64_t room_on(const Json& node, const Json& workload) {
  if (!may_run_on(node, pod_spec(workload))) return 0;
  double room = is_one_to_a_node(workload) ? 1 : kMostPodsOnANode;
  const Json& has = at(node, {"status", "allocatable"});
  for (const auto& [key, amount] : usage_of_pod(pod_spec(workload), {})) {
    if (key.starts_with("requests.") && amount > 0 && !has.empty())
      room = std::min(room, merge::amount_of(at(has, {key.substr(key.find('.') + 1)})) / amount + 1e-9);
  }
  return static_cast<int64_t>(room);
}

}  // namespace driftgate::checks::workloads
