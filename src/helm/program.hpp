#pragma once

#include "base/process.hpp"
#include "model/upgrade.hpp"

namespace driftgate::helm {

/// The helm program on this machine.
struct HelmProgram {
  std::string path;
  HelmSpan version;  ///< Of one release.
};

/// `named` if given, else helm3 or helm4 for that `major`, else helm. Throws where there is none.
std::string find_helm(const std::string& named, int64_t major);

/// Runs it to learn its version.
HelmProgram identify_helm(const std::string& path, const Deadline& deadline);

/// A command that none of Helm's variables in this process's environment can point elsewhere.
Command helm_command(const std::string& path, Strings arguments);

/// Removes Helm's variables for the cluster and the identity from the command's environment. HELM_NAMESPACE stays
/// for a post-renderer to read, since --namespace outranks it.
void drop_cluster_variables(Command& command);

/// The error in Helm's standard error. It may quote secrets.
std::string helm_error_text(const CommandResult& result);

}  // namespace driftgate::helm
