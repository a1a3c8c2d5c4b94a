#pragma once

#include "helm/helm_line.hpp"
#include "helm/values_arguments.hpp"
#include "model/scenario.hpp"

// What a line of `helm upgrade` means.
namespace driftgate::helm {

inline constexpr int64_t kHelmsHistoryMax = 10;

using FileLookup = std::function<std::optional<std::string>(const std::string&)>;

/// Throws, naming the flag, where the line may reach another cluster or runs a program on the manifest.
void require_predictable(const HelmLine& line);

/// Sets what the line says and leaves the rest; values are added. Throws where a flag that bears on the result has an
/// unknown value, or names a file that `files` does not have.
void apply_upgrade_flags(const HelmLine& line, const FileLookup& files, UpgradeFlags& flags, ValuesSources& values);

/// Why that Helm would refuse the line; empty where it takes it. Throws where that depends on which Helm it is.
std::string why_line_is_refused(const HelmLine& line, const HelmSpan& helm);
/// The same for flags that do not go together, or not with the method of applying.
std::string why_flags_are_refused(const Subject& subject);
/// Those of them that Helm checks only when it updates objects. An install does that only if it adopts one.
std::string why_update_is_refused(const Subject& subject);

}  // namespace driftgate::helm
