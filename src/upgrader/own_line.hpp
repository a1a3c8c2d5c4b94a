#pragma once

#include "base/process.hpp"
#include "kube/connection.hpp"
#include "upgrader/settings.hpp"

// A line of helm that the user gives, as opposed to one that is read from a cluster. Its files and programs are theirs.

namespace driftgate {

/// The words after `helm`, with this process's HELM_* variables.
HelmLine parse_own_line(const Strings& words);
/// Throws unless it is a whole `helm upgrade` or `helm rollback`.
void require_plannable(const HelmLine& line);
/// The cluster and the identity that Helm would use.
SignInOptions sign_in_of(const HelmLine& line);

/// Reads the line's files, and has Helm get its chart. Reports trouble in `problem`.
Settings settings_of_own_line(const Request& request, const Deadline& deadline);

/// For Subject::line. `helm` is the program, if the user has named one.
Strings repeatable_line(const HelmLine& line, const std::string& helm);

/// The line itself, but on the very chart and values files that `settings` were made from, and with no way to another
/// cluster, identity or namespace. It is for `become`.
Command judged_upgrade(const Settings& settings, const Connection& connection);

}  // namespace driftgate
