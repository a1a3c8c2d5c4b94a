#pragma once

#include "kube/connection.hpp"

namespace driftgate {

/// Of entries with the same name, the first file's wins. An empty `context` is the current one.
Connection read_kubeconfig(const Strings& files, const std::string& context, const Deadline& deadline);

}  // namespace driftgate
