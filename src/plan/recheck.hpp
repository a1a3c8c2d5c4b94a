#pragma once

#include "plan/pipeline.hpp"

namespace driftgate::plan {

/// Which changes to an object count. Its status never does.
enum class Counted : uint8_t {
  kEveryField,
  /// Not a new value of a field that the chart does not set and the upgrade leaves alone, such as a lease's time.
  kFieldsAtStake,
};

/// Reads the release, its objects and people's decisions about it again, and names one that has changed since the plan
/// was made. Throws where it cannot read them.
std::optional<std::string> changed_since(kube::Cluster& cluster, const Planned& planned,
                                         Counted counted = Counted::kEveryField);

}  // namespace driftgate::plan
