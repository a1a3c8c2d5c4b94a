#include "checks/network/check.hpp"
#include "support/catch.hpp"

namespace driftgate::checks {

TEST_CASE("the k3s advisory is given for that version and for ingress only") {
  CHECK(contains(network::isolation_advisories("v1.28.8+k3s1", "ingress").at(0), "probes"));
  CHECK(network::isolation_advisories("v1.28.8+k3s1", "egress").empty());
  CHECK(network::isolation_advisories("v1.28.9+k3s1", "ingress").empty());
  CHECK(network::isolation_advisories("v1.28.8", "ingress").empty());
}

}  // namespace driftgate::checks
