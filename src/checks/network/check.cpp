#include "checks/network/check.hpp"

namespace driftgate {
namespace {

void judge_network(const Context& context, const std::shared_ptr<const Networks>& networks, Outcome& outcome) {
  if (!networks) return;
  compare_connections(outcome.remarks, [&] {
    judge_required_flows(*networks, context.policy, outcome.findings);
    judge_isolation(*networks, outcome.findings);
    judge_flows(*networks, outcome.findings);
  });
}

}  // namespace

Check network_check() {
  return make_check({kFlowRequired, kPodsIsolated, kFlowCut, kFlowOpened}, gather_networks, judge_network);
}

}  // namespace driftgate
