#include "cronjob/cronjob.hpp"
#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate::checks {
namespace {

Case with_upgrader() {
  Case upgrade;
  upgrade.scenario.subject.upgrader = cronjob::cron_job_switch(object_of_kind("CronJob", "upgrade"))->state();
  upgrade.scenario.upgrader_account = reference_to(object_of_kind("ServiceAccount", "upgrader"));
  return upgrade;
}

Case denied(bool fails_upgrade, bool proven) {
  Case upgrade = with_upgrader();
  upgrade.scenario.denials = {{.object = {"v1", "Service", "lab", "web"},
                               .verb = "delete",
                               .missing = {{"delete", "", "services", "lab", "web"}},
                               .fails_upgrade = fails_upgrade,
                               .proven = proven}};
  return upgrade;
}

Json role_over(const std::string& resources) {
  return object_of_kind("Role", "r",
                        "rules: [{apiGroups: [batch], verbs: [list, patch], resources: [" + resources + "]}]");
}

}  // namespace

TEST_CASE("upgrader-forbidden holds only where the upgrade is shown to fail") {
  check_rows({{"it fails", denied(true, true), "hold upgrader-forbidden:hold"},
              {"nothing is denied", with_upgrader(), "permit"},
              {"the object is left behind", denied(false, true), "permit upgrader-forbidden:warn"},
              {"another authorizer may allow it", denied(true, false), "permit upgrader-forbidden:warn"}});
}

TEST_CASE("own-access-lost warns only about the account and the rights that driftgate uses") {
  const Json binding = object_of_kind(
      "RoleBinding", "b", "roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: upgrader}]");
  check_rows(
      {{"its account goes", with_upgrader().changes(object_of_kind("ServiceAccount", "upgrader"), nullptr),
        "permit own-access-lost:warn"},
       {"another account goes", with_upgrader().changes(object_of_kind("ServiceAccount", "other"), nullptr), "permit"},
       {"a right goes", with_upgrader().keeps(binding).changes(role_over("cronjobs, jobs"), role_over("jobs")),
        "permit own-access-lost:warn"},
       {"a right that it does not use goes",
        with_upgrader().keeps(binding).changes(role_over("cronjobs, tasks"), role_over("cronjobs")), "permit"}});
}

}  // namespace driftgate::checks
