#include "report/netpol.hpp"

#include "base/log.hpp"
#include "query/netpol_files.hpp"
#include "query/query.hpp"
#include "traffic/surroundings.hpp"

namespace driftgate::query {
namespace {

/// An end of `netpol check` as it was typed.
struct NamedEnd {
  netpol::Endpoint endpoint;
  std::string workload;  ///< NAME or KIND/NAME, where the labels are still to be looked up.
};

NamedEnd parse_end(const std::string& flag, const std::string& text) {
  if (const auto addresses = parse_addresses(text)) return {{.addresses = addresses}};
  const size_t sign = text.find_first_of(":/");
  const auto malformed = [&] {
    return Error(flag + " " + text + " names no pods and no address",
                 "Write NAMESPACE/NAME, NAMESPACE:key=value,... or an IP address.");
  };
  if (sign == 0 || sign == std::string::npos || contains(text.substr(0, sign), ".")) throw malformed();
  NamedEnd end{{.namespace_name = text.substr(0, sign)}};
  const std::string rest = text.substr(sign + 1);
  if (text[sign] == '/') {
    if (rest.empty()) throw malformed();
    end.workload = rest;
    return end;
  }
  for (const std::string& label : rest.empty() ? Strings() : split(rest, ',')) {
    const Strings parts = split(label, '=');
    if (parts.size() != 2 || trim(parts[0]).empty() || parts[0].ends_with('!')) throw malformed();
    end.endpoint.labels[trim(parts[0])] = trim(parts[1]);
  }
  return end;
}

const netpol::Workload& find_workload(const NamedEnd& end, const netpol::Facts& facts) {
  const std::string& home = end.endpoint.namespace_name;
  const netpol::Workload* found = nullptr;
  Strings names;
  for (const netpol::Workload& workload : facts.workloads()) {
    if (workload.namespace_name != home) continue;
    names.push_back(workload.name);
    if (workload.name != end.workload && lowercase(workload.kind) + "/" + workload.name != lowercase(end.workload))
      continue;
    if (found != nullptr && found->labels != workload.labels) {
      throw Error(home + "/" + end.workload + " is both a " + found->kind + " and a " + workload.kind,
                  "Write " + home + "/" + lowercase(workload.kind) + "/" + workload.name + ".");
    }
    found = &workload;
  }
  if (found == nullptr) {
    const auto likely = nearest_word(end.workload, names);
    throw Error("no workload or pod " + home + "/" + end.workload + " is known" +
                    (likely ? "; did you mean " + *likely + "?" : ""),
                "Name the pods by their labels instead: " + home + ":key=value");
  }
  if (found->host_network) {
    throw Error(home + "/" + end.workload + " is on the host's network, where what a policy does depends on the CNI",
                "Ask about the node's IP address instead.");
  }
  return *found;
}

kube::NetworkObjects objects_in_cluster(const plan::Scope& scope, const std::array<NamedEnd*, 2>& ends) {
  const Deadline deadline(scope.timeout);
  kube::ApiClient api(kube::sign_in(scope.sign_in, deadline), deadline);
  kube::Cluster cluster(api);
  std::set<std::string> namespaces;
  for (const NamedEnd* end : ends) {
    if (!end->endpoint.addresses) namespaces.insert(end->endpoint.namespace_name);
  }
  std::vector<Skipped> skipped;
  traffic::Surroundings found = traffic::read_surroundings(cluster, namespaces, {}, skipped);
  for (const std::string& name : namespaces) {
    if (!found.readable.contains(name))
      throw Error("no right to list the NetworkPolicies in " + name, "Grant it, or pass files.");
  }
  for (const Skipped& check : skipped) found.objects.unmodelled.push_back(check.check + ": " + check.cause);
  // A pod that its template stands for is not among the surroundings.
  for (const NamedEnd* end : ends) {
    if (end->workload.empty() || contains(end->workload, "/")) continue;
    for (const auto& [version, plural] : {std::pair("v1", "pods"), std::pair("batch/v1", "jobs")}) {
      const kube::ApiResponse named =
          api.send({.path = kube::api_path(version, plural, end->endpoint.namespace_name, end->workload)});
      if (named.ok()) found.objects.add(named.body, "");
    }
  }
  return std::move(found.objects);
}

netpol::PortRange port_to_check(const std::string& text, const netpol::Endpoint& to, const netpol::Facts& facts) {
  if (const auto range = netpol::parse_port_range(text)) return *range;
  const Strings parts = split(text, '/');
  const auto protocol = netpol::parse_protocol(parts.size() == 2 ? parts[0] : "TCP");
  std::set<int> numbers;
  if (protocol && !to.addresses) {
    const netpol::Box pods = netpol::pods_at(netpol::End::kTo, to.namespace_name, netpol::selector_of(to.labels));
    for (const netpol::Workload* workload : facts.workloads_at(pods, netpol::End::kTo)) {
      if (const auto port = workload->ports.find({*protocol, parts.back()}); port != workload->ports.end())
        numbers.insert(port->second);
    }
  }
  if (numbers.size() != 1) {
    throw Error("--port " + text + " is neither a port nor the name of one port of the destination",
                "Write it like TCP/80.");
  }
  return {*protocol, *numbers.begin(), *numbers.begin()};
}

/// What only one side knows holds for both. Workloads are as the new side has them.
std::shared_ptr<netpol::Facts> facts_for(const netpol::Facts& own, const netpol::Facts& before,
                                         const netpol::Facts& after) {
  auto facts = std::make_shared<netpol::Facts>();
  std::map<std::string, netpol::Workload> workloads;
  for (const netpol::Facts* side : {&own, &after, &before})
    facts->namespaces.insert(side->namespaces.begin(), side->namespaces.end());
  for (const netpol::Facts* side : {&after, &before}) {
    for (const netpol::Workload& workload : side->workloads()) {
      const std::string key = workload.kind + "/" + workload.namespace_name + "/" + workload.name;
      netpol::Workload& known = workloads.try_emplace(key, workload).first->second;
      // A name that the new side drops means its number on the old side only.
      if (&own == &before) known.ports.insert(workload.ports.begin(), workload.ports.end());
      if (known.labels != workload.labels && &own == &before) {
        log_warning("the labels of " + workload.kind + " " + workload.name + " differ; only the policies are compared");
      }
    }
  }
  for (auto& [key, workload] : workloads) facts->add(std::move(workload));
  for (const auto& [name, labels] : before.namespaces) {
    if (after.namespaces.contains(name) && after.namespaces.at(name) != labels) facts->relabelled.insert(name);
  }
  return facts;
}

}  // namespace

Reply diff_policies(const std::string& old_path, const std::string& new_path, std::string home) {
  if (old_path == "-" && new_path == "-") throw Error("only one of OLD and NEW can be standard input");
  const std::vector<SourcedObject> old_objects = read_objects({old_path});
  const std::vector<SourcedObject> new_objects = read_objects({new_path});
  if (home.empty()) home = sole_namespace({&old_objects, &new_objects}).value_or("default");
  const kube::NetworkObjects before = network_objects(old_objects, home);
  const kube::NetworkObjects after = network_objects(new_objects, home);
  if (before.policies.empty() && after.policies.empty()) log_warning("neither side has a NetworkPolicy");

  const netpol::Network old_network(before.policies, facts_for(before.facts, before.facts, after.facts));
  const netpol::Network new_network(after.policies, facts_for(after.facts, before.facts, after.facts));
  report::NetworkDifference difference{netpol::lost_between(old_network, new_network),
                                       netpol::lost_between(new_network, old_network), new_network.facts(), home};
  for (const kube::NetworkObjects* side : {&before, &after})
    difference.unmodelled.insert(side->unmodelled.begin(), side->unmodelled.end());
  difference.depends_on = other_policies_at_stake(old_objects, new_objects, home);
  const bool found_none = difference.cut.empty() && difference.opened.empty();
  return {report::difference_text(difference), report::difference_json(difference), found_none,
          found_none && !difference.depends_on.empty()};
}

Reply check_connection(const plan::Scope& scope, const Strings& paths, const std::string& source,
                       const std::string& destination, const std::string& port) {
  NamedEnd from = parse_end("--from", source);
  NamedEnd to = parse_end("--to", destination);
  if (from.endpoint.addresses && to.endpoint.addresses) throw Error("both ends are addresses", "Name pods at one end.");

  kube::NetworkObjects objects;
  if (paths.empty()) {
    objects = objects_in_cluster(scope, {&from, &to});
  } else {
    // Objects that name no namespace are taken to be where the question is about.
    std::string home = scope.request.namespace_name;
    const bool at_odds = !from.endpoint.addresses && !to.endpoint.addresses &&
                         from.endpoint.namespace_name != to.endpoint.namespace_name;
    if (home.empty()) home = at_odds ? "default" : (from.endpoint.addresses ? to : from).endpoint.namespace_name;
    const std::vector<SourcedObject> read = read_objects(paths);
    const auto is_homeless = [](const SourcedObject& found) {
      return kube::is_network_policy(found.object) && text_at(found.object, {"metadata", "namespace"}).empty();
    };
    if (scope.request.namespace_name.empty() && std::ranges::any_of(read, is_homeless)) {
      log_warning("policies that name no namespace are taken to be in " + home + "; -n sets another");
    }
    objects = network_objects(read, home);
  }
  for (NamedEnd* end : {&from, &to}) {
    if (!end->workload.empty()) end->endpoint.labels = find_workload(*end, objects.facts).labels;
  }

  const auto is_at_an_end = [&](const netpol::Policy& policy) {
    return policy.namespace_name == from.endpoint.namespace_name || policy.namespace_name == to.endpoint.namespace_name;
  };
  if (std::ranges::none_of(objects.policies, is_at_an_end)) {
    log_warning("found no NetworkPolicy in the namespace of either end; check its spelling and the input");
  }

  const netpol::PortRange ports = port_to_check(port, to.endpoint, objects.facts);
  const netpol::Network network(objects.policies, std::make_shared<netpol::Facts>(objects.facts));
  report::ConnectionCheck check{source + " -> " + destination + " " + to_string(ports),
                                netpol::ask(network, from.endpoint, to.endpoint, ports), objects.unmodelled};
  std::ranges::copy_if(objects.other_policies, std::back_inserter(check.depends_on), [&](const ObjectRef& policy) {
    return is_one_of(policy.namespace_name, {"", from.endpoint.namespace_name, to.endpoint.namespace_name});
  });
  return {report::check_text(check), report::check_json(check), check.answer.all_allowed, !check.depends_on.empty()};
}

}  // namespace driftgate::query
