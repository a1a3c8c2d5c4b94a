#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "netpol/policy.hpp"

namespace driftgate::netpol {

/// Pods that are known to exist, or to be made from a template.
struct Workload {
  std::string kind;
  std::string namespace_name;
  std::string name;
  Labels labels;
  std::map<NamedPort, int> ports;
  bool host_network = false;
};

/// `pod` is the object's pod template, or the Pod itself.
Workload workload_of(const Json& object, const Json& pod, const std::string& default_namespace);

/// What is known besides the policies. It gives names, port numbers and namespace labels; it never limits
/// which pods may exist.
class Facts {
 public:
  /// By name. Any other namespace may have any labels.
  std::map<std::string, Labels> namespaces;
  /// Those whose labels differ between the two networks that are compared.
  std::set<std::string> relabelled;

  void add(Workload workload);
  const std::vector<Workload>& workloads() const { return workloads_; }
  /// Those at one end of a box. Pods on the host's network are at none.
  std::vector<const Workload*> workloads_at(const Box& box, End end) const;

 private:
  bool is_at(const Workload& workload, const Box& box, End end, const Selector& pods) const;

  std::vector<Workload> workloads_;
  std::map<std::string, std::vector<size_t>> by_label_;  ///< Also by namespace, and by both.
};

}  // namespace driftgate::netpol
