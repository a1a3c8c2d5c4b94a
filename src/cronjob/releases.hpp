#pragma once

#include "cronjob/script.hpp"

namespace driftgate::cronjob {

/// One of the releases that an upgrader upgrades.
struct UpgradedRelease {
  Setting stated_name;                   ///< Empty unless a flag or the annotation names it.
  std::vector<helm::HelmLine> upgrades;  ///< The lines that it is read from.
  /// The annotations are about it: it is the only release, or the only annotated one. For any other, they fill in only
  /// what its line leaves open.
  bool owns_annotations = true;
  bool is_asked = true;

  /// Empty where it is not known.
  std::string name() const;
};

/// Those of the script's lines and of the annotation driftgate/release, with `asked` first. Never empty. Lines whose
/// release is unknown, and that no name claims, are one release without a name.
std::vector<UpgradedRelease> releases_of(const Script& script, const Json& cron_job, const std::string& asked);

}  // namespace driftgate::cronjob
