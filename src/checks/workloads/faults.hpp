#pragma once

#include "checks/workloads/inventory.hpp"
#include "kube/references.hpp"

namespace driftgate::checks::workloads {

/// A reference to an object or a key that will not be there.
struct Dangling {
  const ReleaseObject* user = nullptr;
  kube::Reference reference;  ///< Without a key where the whole object is missing.
  bool is_old = false;        ///< It dangles now too.
  bool exists_now = false;    ///< So the upgrade removes it.
  bool comes_later = false;   ///< The upgrade makes it, but after this hook.
  std::string near;           ///< A name or key that may be meant.
  /// A Job or a custom resource of the release that may make it, so that nothing is shown.
  std::optional<ObjectRef> possible_maker;
};

std::vector<Dangling> find_dangling(Inventory& inventory);

/// Whether a well-known controller makes it for some object, as cert-manager does for a Certificate.
bool is_made_by_controller(const Inventory& inventory, const ObjectRef& ref);

/// Admission refuses a pod that names such an object in vain.
inline bool is_admitted_with_pod(const kube::Reference& reference) {
  return is_one_of(reference.to.kind, {"ServiceAccount", "PriorityClass", "RuntimeClass"});
}

/// A workload that is new only repeats a fault that another has; one that runs now would be broken by it.
bool was_named_before(const Inventory& inventory, const ReleaseObject& user, const kube::Reference& reference);

/// How a container with a token and a proxy reaches the API server, where that is worth telling.
struct ApiRoute {
  enum class Kind : uint8_t {
    kCaptured,     ///< Through the proxy.
    kOnlyByRange,  ///< Directly, for clients that understand a CIDR range.
    kUnknown,
  };
  Kind kind = Kind::kUnknown;
  const ReleaseObject* workload = nullptr;
  kube::PlacedContainer container;
  std::string address;
  std::string variable;  ///< NO_PROXY or no_proxy, whichever counts.
  std::string remark;    ///< The range, or why it is unknown.
  bool is_old = false;   ///< It is captured now too.
};

std::vector<ApiRoute> find_api_routes(Inventory& inventory);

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

/// Whether the webhook is sure to be asked about each new pod of the workload. `name_space` is null where it may not be
/// read.
bool plainly_takes_pods(const Json& webhook, const ReleaseObject& workload, const Json* name_space);

/// Whether a webhook outside the release could give a ScopeChange.
bool labels_bear_on_webhooks(const Scenario& scenario);

std::vector<ScopeChange> find_scope_changes(Inventory& inventory);

}  // namespace driftgate::checks::workloads
