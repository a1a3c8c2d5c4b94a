#include "inspect/wording.hpp"

namespace driftgate {

std::string target_name(const Scenario& scenario) {
  return scenario.rendered && scenario.subject.target != scenario.subject.installed ? scenario.subject.target
                                                                                    : "the chart";
}

std::string when_and_who(const Scenario& scenario, const std::optional<Owner>& author) {
  if (!author) return "";
  return (author->time ? describe_duration(scenario.taken_at - *author->time) + " ago " : "") + "(" + author->manager +
         ")";
}

ObjectRef policy_ref(const std::string& policy) {
  const Strings parts = split(policy, '/');
  return {"networking.k8s.io/v1", "NetworkPolicy", parts.front(), parts.back()};
}

Finding target_finding(const Scenario& scenario, const Rule& rule, const std::optional<ObjectRef>& object,
                       const std::string& path, const std::string& content) {
  return make_finding(rule, object, path, scenario.subject.target + scenario.target_fingerprint + content);
}

}  // namespace driftgate
