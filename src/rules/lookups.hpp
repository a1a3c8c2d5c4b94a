#pragma once

#include "model/state.hpp"
#include "predict/account.hpp"
#include "predict/installed.hpp"
#include "traffic/networks.hpp"
#include "world/world.hpp"

namespace driftgate::rules {

/// What a check's `gather` may read from. What several checks ask for is read once for a release.
struct Lookups {
  /// As Predictor::render.
  using RenderFunction = std::function<std::shared_ptr<const helm::Rendering>(const UpgradeFlags&, bool anew)>;

  /// As Predictor::probe.
  using ProbeFunction =
      std::function<std::shared_ptr<const helm::Rendering>(predict::Side, const Json& values, bool anew)>;

  /// Null where no connection is at stake, unless they are wanted `always`; and where that is an error.
  std::shared_ptr<const traffic::Networks> networks(const Scenario& scenario, Remarks& remarks, bool always = false);

  /// A question to them may read from the cluster, so it is asked in `gather`.
  const world::Worlds& worlds(const Scenario& scenario);

  /// The inputs must have charts.
  const predict::InstalledChart& installed(Remarks& remarks);

  kube::Cluster& cluster;
  const predict::Inputs& inputs;
  predict::Accounts& accounts;
  const Policy& policy;
  const State& state;
  redact::Redactor& redactor;  ///< To be taught each Secret that is read.
  RenderFunction render;
  ProbeFunction probe;

  // For the functions above.
  bool has_tried_surroundings_ = false;
  bool is_read_everywhere_ = false;
  std::list<traffic::Surroundings> surroundings_;  ///< The last counts; earlier Networks refer to the others.
  std::map<const Scenario*, std::shared_ptr<const traffic::Networks>> networks_;
  std::optional<predict::InstalledChart> installed_;
  std::unique_ptr<world::Neighbours> neighbours_;
  std::map<const Scenario*, std::unique_ptr<const world::Worlds>> worlds_;
};

}  // namespace driftgate::rules
