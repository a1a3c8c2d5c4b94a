#pragma once

#include <string>
#include <vector>

#include "model/inventory.hpp"

namespace driftgate {

/// How the upgrade changes what one admission webhook applies to.
struct ScopeChange {
  enum class Kind : uint8_t {
    kStops,         ///< Through a change of labels.
    kMayStop,       ///< The same, where it is not shown that the webhook applies now.
    kStarts,        ///< Through a change of labels.
    kOutAlready,    ///< A label that the chart sets keeps a namespace out, now and after.
    kNewSelectors,  ///< The chart changes the webhook itself.
  };
  Kind kind = Kind::kStops;
  ObjectRef object;  ///< The namespace or workload; for kNewSelectors, the configuration.
  ObjectRef configuration;
  std::string webhook;
  Strings labels;    ///< Those that decide: "adds control-plane=true".
  Strings leaving;   ///< For kNewSelectors: the namespaces and workloads that are known to leave the scope,
  Strings entering;  ///< and to enter it.
};

/// Whether a webhook outside the release could give a ScopeChange.
bool labels_bear_on_webhooks(const Snapshot& snapshot);

std::vector<ScopeChange> find_scope_changes(Inventory& inventory);

}  // namespace driftgate
