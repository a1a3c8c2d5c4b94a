#pragma once

#include "helm/helm_line.hpp"

namespace driftgate {

/// The `helm search repo` or `helm show chart` of which `version` is the newest version. Unset unless the script
/// takes it from that answer by one of the plain idioms in docs/script.md.
std::optional<HelmLine> query_for_newest(const ShellWord& version);

}  // namespace driftgate
