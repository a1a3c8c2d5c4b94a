#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "helm/release.hpp"
#include "kube/cluster.hpp"
#include "model/scenario.hpp"
#include "predict/objects.hpp"

namespace driftgate::predict {

/// The live objects of many releases, read with one list for each kind. Threads may share it.
class SharedLists {
 public:
  /// An empty namespace is the whole cluster.
  explicit SharedLists(std::string namespace_name) : namespace_name_(std::move(namespace_name)) {}

  /// Hands over those of the release. One that it lacks has to be asked for: it may have lost Helm's label.
  LiveObjects take(kube::Cluster& cluster, const helm::Release& release);

 private:
  void list_kind(kube::Cluster& cluster, ObjectRef like);

  std::string namespace_name_;
  std::mutex mutex_;
  std::set<std::string> listed_;
  std::map<std::string, std::string> texts_;  ///< By identity. Parsed, they would take ten times the memory.
  size_t bytes_ = 0;
};

/// Whether the object has a patch.
using IsPatched = std::function<bool(const ReleaseObject&)>;

/// Fills in the Scenario of a release whose target is shipped itself. It needs no chart and no helm. It predicts only
/// for patched objects, and locally where the server denies a dry-run.
void predict_present(kube::Cluster& cluster, const helm::Release& release, const LiveObjects& listed,
                     const IsPatched& is_patched, Scenario& scenario, redact::Redactor& redactor);

}  // namespace driftgate::predict
