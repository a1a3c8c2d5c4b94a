#include "checks/workloads/dead_webhooks.hpp"

namespace driftgate::checks::workloads {

const std::vector<Json>& DeadWebhooks::candidates() {
  if (candidates_) return *candidates_;
  const auto request = [](const std::string& plural) {
    return kube::ListRequest{kube::api_path("admissionregistration.k8s.io/v1", plural, ""), plural};
  };
  std::vector<Json> found;
  for (const auto& list :
       api_.list_if_allowed({request("mutatingwebhookconfigurations"), request("validatingwebhookconfigurations")})) {
    for (const Json& configuration : list.value_or(std::vector<Json>())) {
      for (const Json& webhook : list_at(configuration, {"webhooks"})) {
        if (text_at(webhook, {"failurePolicy"}) != "Ignore" && !at(webhook, {"clientConfig", "service"}).is_null())
          found.push_back(webhook);
      }
    }
  }
  return candidates_.emplace(std::move(found));
}

Text DeadWebhooks::why_dead(const Json& webhook) {
  const std::string home = text_at(webhook, {"clientConfig", "service", "namespace"});
  const std::string name = text_at(webhook, {"clientConfig", "service", "name"});
  const std::string service = home + "/" + name;
  if (!lacks_.contains(service)) lacks_.emplace(service, lack_of_service(home, name));
  if (lacks_.at(service).empty()) return "";
  return "webhook " + as_name(text_at(webhook, {"name"})) + " fails closed, and its Service " + as_name(service) + " " +
         lacks_.at(service);
}

Text DeadWebhooks::lack_of_service(const std::string& home, const std::string& name) {
  const std::vector<kube::ApiResponse> answers =
      api_.ask_all({{.path = kube::api_path("v1", "services", home, name)},
                    {.path = kube::api_path("discovery.k8s.io/v1", "endpointslices", home) +
                             "?labelSelector=kubernetes.io%2Fservice-name%3D" + name}});
  if (answers[0].not_found()) return "does not exist";
  if (!answers[0].ok() || !answers[1].ok() || text_at(answers[0].body, {"spec", "type"}) == "ExternalName") return "";
  for (const Json& slice : list_at(answers[1].body, {"items"})) {
    for (const Json& endpoint : list_at(slice, {"endpoints"})) {
      if (at(endpoint, {"conditions", "ready"}) != false) return "";
    }
  }
  return "has no endpoint that is ready";
}

}  // namespace driftgate::checks::workloads
