#include "checks/network/check.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"
#include "traffic/label_changes.hpp"

namespace driftgate::checks::network {
namespace {

/// The pods of one namespace, now and after the upgrade.
struct PodsInTime {
  std::vector<kube::Pod> now;
  std::vector<kube::Pod> after;
};

bool has_labels(const kube::Pod& pod, const netpol::Labels& wanted) {
  return std::ranges::includes(pod.labels, wanted);
}

PodsInTime pods_of_release(const Scenario& scenario, const std::string& namespace_name) {
  PodsInTime pods;
  for (const ReleaseObject& object : scenario.objects) {
    if (object.hook || object.ref.namespace_name != namespace_name) continue;
    if (const auto pod = kube::pod_of(object.live)) pods.now.push_back(*pod);
    if (const auto pod = kube::pod_of(traffic::after_version(object))) pods.after.push_back(*pod);
  }
  return pods;
}

/// A copy of one of the release's templates changes with it, and keeps the labels that it was given at run time.
void add_outside_pod(const Scenario& scenario, kube::Pod pod, PodsInTime& pods) {
  pods.now.push_back(pod);
  for (const ReleaseObject& object : scenario.objects) {
    const auto before = pod.is_copy && object.ref.namespace_name == pod.object.namespace_name
                            ? kube::pod_of(object.live)
                            : std::nullopt;
    const netpol::Labels selector = netpol::labels_at(object.live, {"spec", "selector", "matchLabels"});
    if (!before || !pod.object.name.starts_with(object.ref.name.substr(0, 40)) ||
        !has_labels(pod, selector.empty() ? before->labels : selector))
      continue;
    const auto after = kube::pod_of(traffic::after_version(object));
    if (!after) return;
    for (const auto& [key, value] : before->labels) pod.labels.erase(key);
    for (const auto& [key, value] : after->labels) pod.labels[key] = value;
    pod.spec = after->spec;
    break;
  }
  pods.after.push_back(std::move(pod));
}

std::vector<const kube::Pod*> selected_by(const Json& service, const std::vector<kube::Pod>& pods) {
  const netpol::Labels selector = netpol::labels_at(service, {"spec", "selector"});
  std::vector<const kube::Pod*> selected;
  for (const kube::Pod& pod : pods) {
    if (!selector.empty() && has_labels(pod, selector)) selected.push_back(&pod);
  }
  return selected;
}

bool resolves(const Json& port, const std::vector<const kube::Pod*>& pods) {
  if (!at(port, {"targetPort"}).is_string()) return true;
  for (const kube::Pod* pod : pods) {
    for (const Json& container : containers_of({{"spec", pod->spec}})) {
      if (std::ranges::any_of(list_at(container, {"ports"}),
                              [&](const Json& declared) { return at(declared, {"name"}) == at(port, {"targetPort"}); }))
        return true;
    }
  }
  return false;
}

/// What a Service would lack. Where `if_it_works`, that counts only if it has the same today.
std::optional<Unbacked> lack_of(const Json& live, const Json& after, const PodsInTime& pods, bool if_it_works) {
  const netpol::Labels selector = netpol::labels_at(after, {"spec", "selector"});
  const std::vector<const kube::Pod*> now = selected_by(live, pods.now);
  const std::vector<const kube::Pod*> then = selected_by(after, pods.after);
  if (selector.empty() || text_at(after, {"spec", "type"}) == "ExternalName" || (if_it_works && now.empty()))
    return std::nullopt;
  Unbacked lack{reference_to(live), to_string(netpol::selector_of(selector)),
                mapped(now, [](const kube::Pod* pod) { return pod->object.describe(pod->object.namespace_name); })};
  if (then.empty()) return lack;
  for (const Json& port : list_at(after, {"spec", "ports"})) {
    const auto works_now = [&](const Json& old) {
      const auto shares = [&](std::string_view field) {
        return port.contains(field) && at(old, {field}) == at(port, {field});
      };
      return std::ranges::any_of(Keys{"port", "name", "targetPort"}, shares) && resolves(old, now);
    };
    lack.port = text_at(port, {"targetPort"});
    if (!resolves(port, then) && std::ranges::any_of(list_at(live, {"spec", "ports"}), works_now)) return lack;
  }
  return std::nullopt;
}

/// Whether a pod has all the names that the ports of another have.
bool has_ports_of(const kube::Pod& pod, const kube::Pod& other) {
  return std::ranges::all_of(containers_of({{"spec", other.spec}}), [&](const Json& container) {
    return std::ranges::all_of(list_at(container, {"ports"}), [&](const Json& port) {
      return resolves({{"targetPort", at(port, {"name"})}}, {&pod});
    });
  });
}

/// Whether a workload gives up a label or a port's name by which a Service may find it.
bool may_leave_a_service(const ReleaseObject& object) {
  const auto before = object.hook ? std::nullopt : kube::pod_of(object.live);
  if (!before) return false;
  const auto after = kube::pod_of(traffic::after_version(object));
  return !after || !has_labels(*after, before->labels) || !has_ports_of(*after, *before);
}

/// Where Services cannot be listed: each serving workload whose labels and ports no pod will have.
void add_unseen_services(const Scenario& scenario, const std::string& place, const PodsInTime& own, Remarks& remarks) {
  for (const kube::Pod& pod : own.now) {
    const auto takes_over = [&](const kube::Pod& later) {
      return has_labels(later, traffic::without_routine_labels(pod.labels)) && has_ports_of(later, pod);
    };
    if (pod.object.group() == "batch" || std::ranges::any_of(own.after, takes_over)) continue;
    remarks.blind_spots.push_back({std::string(kServiceUnbacked.name),
                                   pod.object,
                                   "leaves no pod with the labels and ports of " + scenario.named(pod.object),
                                   "whether a Service outside the release needs them",
                                   {{"list", "", "services", place}}});
  }
}

/// Each live Service that the changes in this namespace may bear on, with what it would be after the upgrade.
std::vector<std::pair<Json, Json>> services_at_risk(const Scenario& scenario, const std::string& place,
                                                    rules::Lookups& lookups, Remarks& remarks) {
  const bool pods_change = std::ranges::any_of(scenario.objects, [&](const ReleaseObject& object) {
    return object.ref.namespace_name == place && may_leave_a_service(object);
  });
  std::vector<std::pair<Json, Json>> services;
  for (const ReleaseObject& object : scenario.objects) {
    if (object.hook || !object.ref.is("", "Service") || object.ref.namespace_name != place || object.live.is_null())
      continue;
    if (pods_change || at(object.live, {"spec"}) != at(traffic::after_version(object), {"spec"}))
      services.emplace_back(object.live, traffic::after_version(object));
  }
  if (!pods_change) return services;
  const PodsInTime own = pods_of_release(scenario, place);
  const auto take = [&](const Json& service) {
    // One that selects by a label of the running pods alone cannot be told from one that has nothing to do with them.
    if (scenario.find(reference_to(service)) == nullptr && !selected_by(service, own.now).empty())
      services.emplace_back(service, service);
    return false;
  };
  if (!lookups.cluster.api()
           .list_if_allowed({{kube::api_path("v1", "services", place), "Services", false, take}})
           .front()) {
    add_unseen_services(scenario, place, own, remarks);
  }
  return services;
}

}  // namespace

std::vector<Unbacked> gather_unbacked(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks) {
  std::set<std::string> places;
  for (const ReleaseObject& object : scenario.objects) places.insert(object.ref.namespace_name);
  std::vector<Unbacked> found;
  for (const std::string& place : places) {
    const auto services = services_at_risk(scenario, place, lookups, remarks);
    if (services.empty()) continue;
    PodsInTime pods = pods_of_release(scenario, place);
    // Other pods are read only where the release's own leave a doubt.
    const auto is_in_doubt = [&](const auto& service) {
      return lack_of(service.first, service.second, pods, false).has_value();
    };
    if (std::ranges::none_of(services, is_in_doubt)) continue;
    const kube::OutsidePods& outside = lookups.outside_pods(scenario, place);
    for (const kube::Pod& pod : outside.pods) add_outside_pod(scenario, pod, pods);
    for (const auto& [live, after] : services) {
      if (auto lack = lack_of(live, after, pods, true)) {
        found.push_back(std::move(*lack));
      } else if (!outside.missing.empty() && at(live, {"spec", "selector"}) != at(after, {"spec", "selector"}) &&
                 lack_of(live, after, pods, false)) {
        const ObjectRef ref = reference_to(live);
        remarks.blind_spots.push_back({std::string(kServiceUnbacked.name), ref,
                                       "changes the selector of " + scenario.named(ref), "whether it keeps its pods",
                                       outside.missing});
      }
    }
  }
  return found;
}

void judge_unbacked(const Scenario& scenario, const std::vector<Unbacked>& services, Drafts& findings) {
  for (const auto& [service, selector, pods, port] : services) {
    Draft finding =
        rules::target_finding(scenario, kServiceUnbacked, service, port.empty() ? "spec.selector" : "spec.ports");
    finding.summary = scenario.named(service) +
                      (port.empty() ? " would have no pods: none would have the labels " + as_name(selector)
                                    : " would lose its port: no pod of it would have a port named " + as_name(port));
    finding.detail = "Today it selects " + some_names(pods, 3) + ".";
    if (scenario.find(service) == nullptr) {
      finding.remedy = {rules::way(
          "Fix it", "the chart does not own this Service; make it fit the pods both before and after the upgrade")};
    } else {
      rules::offer_a_value(scenario, "Fix it", "wait for a chart version in which they agree", finding);
    }
    finding.remedy.push_back(rules::way("Let it go", rules::accept_command(scenario, finding)));
    findings.push_back(std::move(finding));
  }
}

}  // namespace driftgate::checks::network
