#pragma once

#include "base/process.hpp"
#include "kube/connection.hpp"
#include "source/source.hpp"

// A line of helm that the user gives, as opposed to one that is read from a cluster. Its files and programs are theirs.

namespace driftgate::line {

/// The words after `helm`, with this process's HELM_* variables.
helm::HelmLine parse_own_line(const Strings& words);
/// Throws unless it is a whole `helm upgrade` or `helm rollback`.
void require_plannable(const helm::HelmLine& line);
/// The cluster and the identity that Helm would use.
kube::SignInOptions sign_in_of(const helm::HelmLine& line);

/// For a request that has a line. Its one task has read the line's files, and has had Helm get its chart.
source::FoundSources find_own_line();

/// The line itself, but on the very chart and values files that the task was made from, and with no way to another
/// cluster, identity or namespace. It is for `become`.
Command judged_upgrade(const source::Task& task, const kube::Connection& connection);

}  // namespace driftgate::line
