#include "support/case.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::checks {

TEST_CASE("a patch is not kept in other words where a policy of another kind changes too") {
  const auto cilium = [](const std::string& spec) {
    return yaml("{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: c, namespace: lab}, spec: " +
                spec + "}");
  };
  const Json shipped = letting_in("{port: 80}");
  const Json live = letting_in("{port: 80}, {port: 81}");
  const Json as_range = letting_in("{port: 80, endPort: 81}");
  const auto taken_up = [&](const Json& target) { return Case().patched(shipped, live, target, target); };
  check_rows({{"it comes", taken_up(as_range).adds(cilium("{ingress: [{}]}")), "hold patch-reverted:hold"},
              {"it stays", taken_up(as_range).keeps(cilium("{ingress: [{}]}")), "permit patch-adopted:info"},
              {"the same words", taken_up(live).adds(cilium("{ingress: [{}]}")), "permit patch-adopted:info"}});
}

TEST_CASE("a policy of another kind that changes at an end of a required flow is a blind spot") {
  const auto policy = [](const std::string& kind, const std::string& home) {
    return yaml("{apiVersion: cilium.io/v2, kind: " + kind + ", metadata: {name: c, namespace: '" + home +
                "'}, spec: {ingress: [{}]}}");
  };
  const Json near = policy("CiliumNetworkPolicy", "lab");
  const auto requiring = [] {
    return Case().under("flows: [{from: {labels: {app: job}}, to: {labels: {app: web}}, port: 80}]");
  };
  const char* blind = "unknown blind-spot:unknown";
  check_rows({{"it comes", requiring().adds(near), blind},
              {"it goes", requiring().changes(near, nullptr), blind},
              {"for the whole cluster", requiring().adds(policy("CiliumClusterwideNetworkPolicy", "")), blind},
              {"it stays", requiring().keeps(near), "permit"},
              {"elsewhere", requiring().adds(policy("CiliumNetworkPolicy", "far")), "permit"},
              {"no flow is required", Case().adds(near), "permit"}});
}

}  // namespace driftgate::checks
