#pragma once

#include "kube/pods.hpp"
#include "model/state.hpp"
#include "predict/account.hpp"
#include "predict/installed.hpp"
#include "traffic/networks.hpp"

namespace driftgate {

/// What a check's `gather` may read from. What several checks ask for is read once for a release.
struct Lookups {
  /// As Predictor::render.
  using RenderFunction = std::function<std::shared_ptr<const Rendering>(const UpgradeFlags&, bool anew)>;

  /// Null where no connection is at stake, unless they are wanted `always`; and where that is an error.
  std::shared_ptr<const Networks> networks(const Scenario& scenario, Remarks& remarks, bool always = false);

  const OutsidePods& outside_pods(const Scenario& scenario, const std::string& namespace_name);

  /// The inputs must have charts.
  const InstalledChart& installed(Remarks& remarks);

  Cluster& cluster;
  const Inputs& inputs;
  Accounts& accounts;
  const Policy& policy;
  const State& state;
  Redactor& redactor;  ///< To be taught each Secret that is read.
  RenderFunction render;

  // For the functions above.
  bool has_tried_surroundings_ = false;
  bool is_read_everywhere_ = false;
  std::list<Surroundings> surroundings_;  ///< The last counts; earlier Networks refer to the others.
  std::map<const Scenario*, std::shared_ptr<const Networks>> networks_;
  std::optional<InstalledChart> installed_;
  std::map<std::string, OutsidePods> pods_;
};

}  // namespace driftgate
