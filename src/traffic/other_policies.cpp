#include "traffic/other_policies.hpp"

#include "kube/network_objects.hpp"
#include "traffic/networks.hpp"

namespace driftgate::traffic {

std::vector<ObjectRef> changed_other_policies(const Scenario& scenario) {
  std::vector<ObjectRef> changed;
  for (const ReleaseObject& object : scenario.objects) {
    if (kube::is_other_policy(object.ref) && kube::policy_text(object.live) != kube::policy_text(after_version(object)))
      changed.push_back(object.ref);
  }
  return changed;
}

void note_other_policies(const Scenario& scenario, Remarks& remarks) {
  const Strings names =
      mapped(changed_other_policies(scenario), [&](const ObjectRef& ref) { return scenario.name_of(ref); });
  if (names.empty()) return;
  const std::string listed = join_some(names, 3);
  remarks.notes.push_back("The " + scenario.operation().raw() + " changes " + listed +
                          ", which driftgate does not understand: it may cut or open connections.");
  remarks.skipped.push_back({"the connections under " + listed, "driftgate does not understand that kind of policy"});
}

}  // namespace driftgate::traffic
