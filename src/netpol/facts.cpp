#include "netpol/facts.hpp"

#include <algorithm>

namespace driftgate::netpol {

Workload workload_of(const Json& object, const Json& pod, const std::string& default_namespace) {
  Workload workload{.kind = text_at(object, {"kind"}),
                    .namespace_name = text_at(object, {"metadata", "namespace"}),
                    .name = text_at(object, {"metadata", "name"}),
                    .labels = labels_at(pod, {"metadata", "labels"}),
                    .host_network = flag_at(pod, {"spec", "hostNetwork"})};
  if (workload.namespace_name.empty()) workload.namespace_name = default_namespace;
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Json& container : list_at(pod, {"spec", list})) {
      for (const Json& port : list_at(container, {"ports"})) {
        const NamedPort named{parse_protocol(text_at(port, {"protocol"})).value_or(Protocol::kTcp),
                              text_at(port, {"name"})};
        const int64_t number = integer_at(port, {"containerPort"});
        if (!named.name.empty() && number >= 1 && number <= kHighestPort) workload.ports.emplace(named, number);
      }
    }
  }
  return workload;
}

void Facts::add(Workload workload) {
  for (const std::string& place : {std::string(), workload.namespace_name}) {
    by_label_[place + " "].push_back(workloads_.size());
    for (const auto& [key, value] : workload.labels)
      by_label_[place + " " + key + "=" + value].push_back(workloads_.size());
  }
  workloads_.push_back(std::move(workload));
}

bool Facts::is_at(const Workload& workload, const Box& box, End end, const Selector& pods) const {
  if (workload.host_network || !pods.matches(workload.labels) ||
      !box.on(Axis::place(end)).contains(in_namespace(workload.namespace_name))) {
    return false;
  }
  const auto known = namespaces.find(workload.namespace_name);
  return known == namespaces.end() || selector_in(box, end, Axis::Kind::kNamespaceLabel).matches(known->second);
}

std::vector<const Workload*> Facts::workloads_at(const Box& box, End end) const {
  const NameSet places = namespaces_in(box.on(Axis::place(end)));
  if (!places.all_but && places.names.empty()) return {};
  const Selector pods = selector_in(box, end, Axis::Kind::kPodLabel);
  const std::string place = !places.all_but && places.names.size() == 1 ? places.names.front() + " " : " ";
  Strings lookups = {place};
  for (const auto& [key, values] : pods.keys) {
    const NameSet listed = label_values(values);
    if (!listed.all_but && listed.names.size() == 1 && !values.has(""))
      lookups.push_back(place + key + "=" + listed.names[0]);
  }

  const std::vector<size_t>* fewest = nullptr;
  for (const std::string& lookup : lookups) {
    const auto found = by_label_.find(lookup);
    if (found == by_label_.end()) return {};
    if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
  }
  std::vector<const Workload*> matching;
  for (const size_t index : *fewest) {
    if (is_at(workloads_[index], box, end, pods)) matching.push_back(&workloads_[index]);
  }
  return matching;
}

}  // namespace driftgate::netpol
