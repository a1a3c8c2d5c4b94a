#pragma once

#include "inspect/check.hpp"

namespace driftgate {

inline constexpr Rule kFlowRequired{"flow-required", Action::kHold};
inline constexpr Rule kPodsIsolated{"pods-isolated", Action::kWarn};
inline constexpr Rule kFlowCut{"flow-cut", Action::kWarn};
inline constexpr Rule kFlowOpened{"flow-opened", Action::kWarn};

/// What the chart's own changes do to connections.
Check network_check();

void judge_required_flows(const Networks& networks, const Policy& policy, Findings& findings);
void judge_isolation(const Networks& networks, Findings& findings);
void judge_flows(const Networks& networks, Findings& findings);

/// What policies/advisories.yaml says about isolating pods in this direction on a server of this version.
Strings isolation_advisories(const std::string& server_version, const std::string& direction);

}  // namespace driftgate
