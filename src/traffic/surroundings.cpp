#include "traffic/surroundings.hpp"

namespace driftgate::traffic {
namespace {

/// By API version and plural.
constexpr auto kWorkloadKinds = std::to_array<std::pair<const char*, const char*>>({{"apps/v1", "deployments"},
                                                                                    {"apps/v1", "statefulsets"},
                                                                                    {"apps/v1", "daemonsets"},
                                                                                    {"batch/v1", "cronjobs"},
                                                                                    {"v1", "pods"}});

using Namespaces = std::set<std::string>;
using Kind = std::pair<const char*, const char*>;

constexpr size_t kMostPeerNamespaces = 20;
constexpr size_t kMostListsOfPolicies = 100;
constexpr auto kOtherPolicyKinds =
    std::to_array<Kind>({{"cilium.io/v2", "CiliumNetworkPolicy"},
                         {"cilium.io/v2", "CiliumClusterwideNetworkPolicy"},
                         {"crd.projectcalico.org/v1", "NetworkPolicy"},
                         {"crd.projectcalico.org/v1", "GlobalNetworkPolicy"},
                         {"crd.antrea.io/v1beta1", "NetworkPolicy"},
                         {"crd.antrea.io/v1beta1", "ClusterNetworkPolicy"},
                         {"policy.networking.k8s.io/v1alpha1", "AdminNetworkPolicy"},
                         {"policy.networking.k8s.io/v1alpha1", "BaselineAdminNetworkPolicy"},
                         {"policy.networking.k8s.io/v1alpha2", "ClusterNetworkPolicy"}});

/// The namespaces that the policies' peers name, or are known to select.
void add_peer_namespaces(const netpol::Policy& policy, const netpol::Facts& facts, Namespaces& found) {
  for (const auto& [end, rules] : policy.rules) {
    for (const netpol::PolicyRule& rule : rules) {
      for (const netpol::Peer& peer : rule.peers) {
        const netpol::NameSet listed = netpol::namespaces_in(peer.places);
        if (!listed.all_but) found.insert(listed.names.begin(), listed.names.end());
        for (const auto& [name, labels] : facts.namespaces) {
          if ((!peer.namespaces.keys.empty() || (listed.all_but && !rule.named_ports.empty())) &&
              peer.namespaces.matches(labels) && found.size() < kMostPeerNamespaces) {
            found.insert(name);
          }
        }
      }
    }
  }
}

/// A template stands for its pods, which may be older than it.
bool is_pod_to_pass_over(const Json& object) {
  const auto has_template = [](const Json& owner) {
    return is_one_of(text_at(owner, {"kind"}), {"ReplicaSet", "StatefulSet", "DaemonSet"});
  };
  return text_at(object, {"kind"}) == "Pod" &&
         (is_one_of(text_at(object, {"status", "phase"}), {"Succeeded", "Failed"}) ||
          std::ranges::any_of(list_at(object, {"metadata", "ownerReferences"}), has_template));
}

/// Keeps of an item only what bears on connections.
bool cut_down_for_connections(Json& object) {
  if (is_pod_to_pass_over(object)) return false;
  Json kept = {{"apiVersion", object["apiVersion"]}, {"kind", object["kind"]}};
  for (const char* key : {"name", "namespace", "labels"}) kept["metadata"][key] = at(object, {"metadata", key});
  if (const Json& pod = pod_template(object); pod.is_null()) {
    kept["spec"] = at(object, {"spec"});
  } else {
    Json& bare = kept["spec"]["template"];
    bare["metadata"]["labels"] = at(pod, {"metadata", "labels"});
    bare["spec"] = {{"hostNetwork", flag_at(pod, {"spec", "hostNetwork"})}, {"containers", Json::array()}};
    for (const Json& container : containers_of(pod)) {
      bare["spec"]["containers"].push_back({{"ports", at(container, {"ports"})}});
    }
  }
  object = std::move(kept);
  return true;
}

kube::ListRequest list_of(const std::string& api_version, const std::string& plural,
                          const std::string& namespace_name) {
  return {.path = kube::api_path(api_version, plural, namespace_name),
          .what = plural == "networkpolicies" ? "NetworkPolicies" : plural,
          .filter = cut_down_for_connections};
}

kube::ListRequest policies_in(const std::string& namespace_name) {
  return list_of("networking.k8s.io/v1", "networkpolicies", namespace_name);
}

class SurroundingsReader {
 public:
  SurroundingsReader(kube::Cluster& cluster, const std::set<std::string>& left_out, std::vector<Skipped>& skipped)
      : cluster_(cluster), left_out_(left_out), skipped_(skipped) {}

  Surroundings read(const Namespaces& concerned, const Reach& reach) {
    concerned_ = concerned;
    const bool sees_namespaces = add_all({list_of("v1", "namespaces", "")}).front();
    const std::optional<Namespaces> far_ends = namespaces_of(reach, sees_namespaces);
    const bool has_all_policies = !far_ends && add_all({policies_in("")}).front();
    if (has_all_policies) found_.readable = concerned;
    bool sees_policies = has_all_policies || (add_policies(concerned) && far_ends);
    Namespaces reached = concerned;
    for (const netpol::Policy& policy : peer_sources_) add_peer_namespaces(policy, found_.objects.facts, reached);
    if (!has_all_policies) {
      Namespaces others = far_ends.value_or(reached);
      std::erase_if(others, [&](const std::string& name) { return concerned.contains(name); });
      sees_policies &= add_policies(others);
    }
    for (const std::string& name : reached) {
      if (!sees_namespaces) add_namespace(name);
      add_workloads(name);
    }
    if (!sees_policies) {
      skipped_.push_back({"NetworkPolicies outside " + join_some({found_.readable.begin(), found_.readable.end()}, 5),
                          "no right to list them, so a connection to there is judged at this end only"});
    }
    if (!sees_namespaces) skipped_.push_back({"the labels of other namespaces", "no right to list namespaces"});
    if (!hidden_workloads_.empty()) {
      skipped_.push_back({"workloads in " + join_some({hidden_workloads_.begin(), hidden_workloads_.end()}, 5),
                          "no right to list them all, so some port names may stay unresolved"});
    }
    note_other_policies();
    return std::move(found_);
  }

 private:
  /// Nothing where that may be any, or so many that one list of all is cheaper.
  std::optional<Namespaces> namespaces_of(const Reach& reach, bool knows_labels) const {
    if (reach.is_everywhere) return std::nullopt;
    Namespaces names;
    for (const netpol::Peer& peer : reach.peers) {
      const netpol::NameSet listed = netpol::namespaces_in(peer.places);
      if (!listed.all_but) {
        names.insert(listed.names.begin(), listed.names.end());
        continue;
      }
      if (peer.namespaces.keys.empty() || !knows_labels) return std::nullopt;
      for (const auto& [name, labels] : found_.objects.facts.namespaces) {
        if (peer.namespaces.matches(labels)) names.insert(name);
      }
    }
    return names.size() > kMostListsOfPolicies ? std::nullopt : std::optional(names);
  }

  /// For each list, whether the caller may see it.
  std::vector<bool> add_all(std::vector<kube::ListRequest> requests) {
    for (kube::ListRequest& request : requests) {
      if (!contains(request.path, "/networkpolicies")) continue;
      // There may be many thousands, and a parsed policy is far smaller than its JSON.
      request.filter = [&](const Json& policy) {
        add(policy);
        return false;
      };
    }
    std::vector<bool> seen;
    for (const auto& items : cluster_.api().list_if_allowed(requests)) {
      seen.push_back(items.has_value());
      if (items) std::ranges::for_each(*items, [&](const Json& item) { add(item); });
    }
    return seen;
  }

  void add(const Json& object) {
    if (kube::is_network_policy(object) && concerned_.contains(reference_to(object).namespace_name))
      peer_sources_.push_back(netpol::parse_policy(object, ""));
    if (!left_out_.contains(reference_to(object).identity())) found_.objects.add(object, "");
  }

  /// Whether the caller may see them all.
  bool add_policies(const Namespaces& names) {
    const std::vector<bool> seen = add_all(mapped(names, &policies_in));
    auto is_seen = seen.begin();
    for (const std::string& name : names) {
      if (*is_seen++) found_.readable.insert(name);
    }
    return std::ranges::count(seen, false) == 0;
  }

  void add_namespace(const std::string& name) {
    const kube::ApiResponse response =
        cluster_.api().ask_all({{.path = kube::api_path("v1", "namespaces", "", name)}}).front();
    if (response.ok()) add(response.body);
  }

  void add_workloads(const std::string& namespace_name) {
    std::vector<kube::ListRequest> requests;
    requests.reserve(kWorkloadKinds.size());
    for (const auto& [api_version, plural] : kWorkloadKinds) {
      requests.push_back(list_of(api_version, plural, namespace_name));
    }
    const std::vector<bool> seen = add_all(requests);
    (std::ranges::count(seen, false) > 0 ? hidden_workloads_ : found_.with_workloads).insert(namespace_name);
  }

  /// No reason to hold is missed without this, so a fault is passed over.
  void note_other_policies() {
    std::set<std::string> api_versions;
    for (const auto& [api_version, kind] : kOtherPolicyKinds) api_versions.insert(api_version);
    cluster_.discover(api_versions);
    for (const auto& [api_version, kind] : kOtherPolicyKinds) {
      std::optional<kube::Resource> resource;
      try {
        resource = cluster_.find(api_version, kind);
      } catch (const Error& error) {
        skipped_.push_back({std::string(kind) + " (" + api_version + ")", error.cause()});
        found_.objects.other_policies.push_back({api_version, kind});
      }
      if (!resource) continue;
      const auto first = [&, version = api_version](const std::string& where) {
        return cluster_.api().send(
            {.path = kube::api_path(version, resource->plural, where) + "?limit=1", .metadata_only = true});
      };
      const auto has_none = [](const kube::ApiResponse& list) {
        return list.ok() && list_at(list.body, {"items"}).empty();
      };
      const kube::ApiResponse anywhere = first("");
      if (has_none(anywhere)) continue;
      std::vector<ObjectRef>& near = found_.objects.other_policies;
      const size_t earlier = near.size();
      for (const std::string& where : resource->namespaced ? concerned_ : Namespaces{""}) {
        if (where.empty() || !has_none(first(where))) near.push_back({api_version, kind, where});
      }
      if (!anywhere.ok() && near.size() == earlier) continue;
      skipped_.push_back({std::string(kind) + " (" + api_version + ")",
                          std::string(anywhere.ok() ? "the cluster has some" : "the cluster may have some") +
                              "; they are not modelled, and may allow or refuse more"});
    }
  }

  kube::Cluster& cluster_;
  const std::set<std::string>& left_out_;
  std::vector<Skipped>& skipped_;
  Surroundings found_;
  Namespaces concerned_;
  std::vector<netpol::Policy> peer_sources_;
  Namespaces hidden_workloads_;
};

}  // namespace

Surroundings read_surroundings(kube::Cluster& cluster, const Namespaces& namespaces,
                               const std::set<std::string>& left_out, std::vector<Skipped>& skipped,
                               const Reach& reach) {
  Surroundings found = SurroundingsReader(cluster, left_out, skipped).read(namespaces, reach);
  found.server_version = cluster.server_version();
  return found;
}

bool connections_are_at_stake(const Scenario& scenario, const Policy& policy) {
  return scenario.is_predicted && (!policy.flows.empty() || reach_of(scenario));
}

Surroundings surroundings_of(kube::Cluster& cluster, const Scenario& scenario, const Policy& policy, bool everywhere,
                             std::vector<Skipped>& skipped) {
  Namespaces namespaces = {scenario.subject.namespace_name};
  for (const RequiredFlow& flow : policy.flows) {
    namespaces.insert({flow.from.namespace_name, flow.to.namespace_name});
  }
  namespaces.erase("");
  std::set<std::string> own;
  for (const ReleaseObject& object : scenario.objects) {
    own.insert(object.ref.identity());
    if (object.ref.kind == "NetworkPolicy" || (everywhere && !pod_template(object.live).is_null()))
      namespaces.insert(object.ref.namespace_name);
  }
  Surroundings found = read_surroundings(cluster, namespaces, own, skipped,
                                         everywhere ? Reach{true} : reach_of(scenario).value_or(Reach{}));

  Strings on_host = found.objects.unmodelled;
  for (const ReleaseObject& object : scenario.objects) {
    if (flag_at(pod_template(object.target), {"spec", "hostNetwork"})) on_host.push_back(object.ref.describe(""));
  }
  if (!on_host.empty()) {
    skipped.push_back({"connections of hostNetwork pods", "policies need not apply to " + join_some(on_host, 3)});
  }
  return found;
}

}  // namespace driftgate::traffic
