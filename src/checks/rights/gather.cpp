#include "checks/rights/check.hpp"
#include "predict/agenda.hpp"

namespace driftgate::checks::rights {
namespace {

/// What `reconcile` asks of the server on every run.
std::vector<RbacAccess> own_accesses(kube::Cluster& cluster, const Scenario& scenario) {
  const Subject& subject = scenario.subject;
  const ObjectRef state{"v1", "ConfigMap", subject.namespace_name, state_config_map_name(subject.name)};
  std::vector<RbacAccess> accesses = subject.upgrader->rights;
  accesses.insert(accesses.begin(), predict::access_to(cluster, predict::next_record(scenario), "list"));
  for (const char* verb : {"get", "create", "patch"}) accesses.push_back(predict::access_to(cluster, state, verb));
  for (const ReleaseObject& object : scenario.objects) {
    if (object.hook || object.target.is_null() || !cluster.serves(object.ref)) continue;
    for (const char* verb : {"get", "patch"}) {
      const RbacAccess access = predict::access_to(cluster, object.ref, verb);
      if (std::ranges::count(accesses, access) == 0) accesses.push_back(access);
    }
  }
  return accesses;
}

void find_lost_rights(const Scenario& scenario, rules::Lookups& lookups, OwnAccessLoss& loss) {
  const predict::Rights& before = lookups.accounts.probe(user_of_account(loss.account)).all_rights(scenario);
  predict::Rights after = before;
  for (const ReleaseObject& object : scenario.objects) {
    if (!object.hook && predict::changes_grants(object.live, object.expected()))
      after.put(object.ref, object.expected());
  }
  for (const RbacAccess& access : own_accesses(lookups.cluster, scenario)) {
    if (!before.allows(access) || after.allows(access)) continue;
    loss.rights.push_back(access);
    loss.proven &= after.knows(access.namespace_name) && !after.has_other_authorizer();
  }
}

}  // namespace

std::optional<OwnAccessLoss> gather_own_loss(const Scenario& scenario, rules::Lookups& lookups) {
  const auto removes_an_account = [](const ReleaseObject& object) {
    return object.ref.is("", "ServiceAccount") && object.is_removed();
  };
  const bool changes = predict::upgrade_changes_grants(scenario);
  if (!scenario.subject.upgrader || (!changes && std::ranges::none_of(scenario.objects, removes_an_account)))
    return std::nullopt;
  // Where a person plans, driftgate itself is taken to run as it does by default.
  OwnAccessLoss loss{.account = account_of_user(lookups.accounts.caller())};
  if (loss.account.name.empty()) loss.account = scenario.upgrader_account;
  if (loss.account.name.empty()) return std::nullopt;
  const ReleaseObject* account = scenario.find(loss.account);
  loss.deletes_account = account != nullptr && account->is_removed();
  if (changes && !loss.deletes_account) find_lost_rights(scenario, lookups, loss);
  return loss.deletes_account || !loss.rights.empty() ? std::optional(loss) : std::nullopt;
}

}  // namespace driftgate::checks::rights
