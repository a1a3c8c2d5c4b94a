#include "support/serving.hpp"

#include "support/values.hpp"

namespace driftgate {

Json deployment_of(const std::string& name, const std::string& spec, const std::string& pod,
                   const std::string& container) {
  Json object = workload_with(pod, "image: " + name + ", ports: [{name: http, containerPort: 8080}], " + container);
  object["metadata"]["name"] = name;
  object["spec"]["template"]["metadata"]["labels"]["app"] = name;
  object["spec"].merge_patch(yaml("{" + spec + "}"));
  return object;
}

Json service_for(const std::string& name, const std::string& app, const std::string& spec) {
  Json object =
      object_of_kind("Service", name, "spec: {selector: {app: " + app + "}, ports: [{port: 80, targetPort: http}]}");
  object["spec"].merge_patch(yaml("{" + spec + "}"));
  return object;
}

Json ingress_of(const std::string& name, const Strings& rules, const std::string& spec) {
  Json object = object_of_kind("Ingress", name, "spec: {" + spec + "}");
  for (const std::string& rule : rules) {
    const Strings words = split_words(rule);
    object["spec"]["rules"].push_back(yaml("{host: '" + words[0] + "', http: {paths: [{path: '" + words[1] +
                                           "', backend: {service: {name: " + words[2] + ", port: {number: 80}}}}]}}"));
  }
  return object;
}

Json autoscaler_for(const std::string& deployment) {
  return object_of_kind("HorizontalPodAutoscaler", deployment,
                        "spec: {scaleTargetRef: {kind: Deployment, name: " + deployment + "}}");
}

Case serving() { return Case().keeps(deployment_of("web")).keeps(service_for("web", "web")); }

void as_replaced_hook(Case& upgrade) {
  ReleaseObject& object = upgrade.scenario.objects.back();
  object.hook.emplace();
  object.target.edit()["metadata"]["annotations"]["helm.sh/hook"] = "pre-upgrade";
  object.turns = {{Turn::Phase::kPreUpgrade, true}};
}

}  // namespace driftgate
