#pragma once

#include "rules/check.hpp"
#include "world/services.hpp"

namespace driftgate::checks::services {

inline const Rule kServiceUnbacked = rules::declare_rule({"service-unbacked", Action::kHold});
inline const Rule kRouteLost = rules::declare_rule({"route-lost", Action::kHold});

/// Which requests get an answer now, and would get none after the upgrade.
rules::Check services_check();

/// A Service that answers now on some ports on which it would not.
struct Outage {
  const Json* service = nullptr;          ///< As it is now.
  world::Lack lack = world::Lack::kNone;  ///< The gravest.
  std::string target_port;                ///< For Lack::kTargetPort.
  Texts entrances;                        ///< The hosts and paths that would lead nowhere for that reason.

  /// Whether the Service and its port stay, with nothing behind them.
  bool is_unbacked() const { return lack == world::Lack::kPods || lack == world::Lack::kTargetPort; }
};
/// By the Service's identity.
using Outages = std::map<std::string, Outage>;

Outages find_outages(const world::Worlds& worlds, Remarks& remarks);
void judge_outages(const world::Worlds& worlds, const Outages& outages, Drafts& findings, Remarks& remarks);

/// An entrance that is lost because a Service is unbacked is added to that Outage, and gets no finding of its own.
void judge_routes(const world::Worlds& worlds, Outages& outages, Drafts& findings);
/// Load balancers, node ports and external addresses.
void judge_addresses(const world::Worlds& worlds, Drafts& findings);

inline Text leading_nowhere(const Texts& entrances) { return some_of(entrances, 3) + " would lead nowhere"; }

}  // namespace driftgate::checks::services
