#include "support/case.hpp"
#include "support/catch.hpp"

namespace driftgate {

TEST_CASE("flow-cut and flow-opened tell what the chart itself changes") {
  const Json one = letting_in("{port: 80}");
  const Json two = letting_in("{port: 80}, {port: 81}");
  const Json another =
      object_of_kind("NetworkPolicy", "other", "spec: {podSelector: {}, ingress: [{ports: [{port: 81}]}]}");
  check_rows({{"a port goes", Case().changes(two, one), "permit flow-cut:warn"},
              {"a port goes that another policy allows", Case().changes(two, one).beside(another), "permit"},
              {"a port comes", Case().changes(one, two), "permit flow-opened:warn"},
              {"a port comes that another policy allows", Case().changes(one, two).beside(another), "permit"},
              {"the same ports in other words", Case().changes(two, letting_in("{port: 80, endPort: 81}")), "permit"}});
}

TEST_CASE("flow-required holds where the upgrade breaks a flow of the policy") {
  const auto flow = [](const std::string& rest) {
    return "flows: [{from: {labels: {app: job}}, to: {labels: {app: web}}, " + rest + "}]";
  };
  const Json one = letting_in("{port: 80}");
  const Json two = letting_in("{port: 80}, {port: 81}");
  check_rows({{"cut", Case().changes(two, one).under(flow("port: 81")), "hold flow-required:hold flow-cut:warn"},
              {"another is cut", Case().changes(two, one).under(flow("port: 80")), "permit flow-cut:warn"},
              {"cut already", Case().keeps(one).under(flow("port: 81")), "permit flow-required:warn"},
              {"opened", Case().changes(one, two).under(flow("port: 81, expect: denied")),
               "hold flow-required:hold flow-opened:warn"},
              {"another is opened", Case().changes(one, two).under(flow("port: 82, expect: denied")),
               "permit flow-opened:warn"}});
}

TEST_CASE("pods-isolated holds only where running pods lose DNS") {
  const auto web = [] { return Case().keeps(workload_with("")); };
  const Json shut = network_policy("policyTypes: [Egress]");
  const Json with_dns = network_policy("policyTypes: [Egress], egress: [{ports: [{protocol: UDP, port: 53}]}]");
  check_rows({{"no way out", web().adds(shut), "hold pods-isolated:hold flow-cut:warn"},
              {"DNS stays", web().adds(with_dns), "permit pods-isolated:warn flow-cut:warn"},
              {"isolated already", web().keeps(shut), "permit"}});
}

TEST_CASE("an upgrade that bears on no connection reads nothing") {
  Case upgrade = scaled(5, 1, 1).keeps(letting_in("{port: 80}"));
  upgrade.plan();
  CHECK(upgrade.server->asked.empty());
}

}  // namespace driftgate
