#pragma once

#include "cronjob/container.hpp"
#include "helm/upgrade_line.hpp"

namespace driftgate::cronjob {

/// The runs of helm in a CronJob's pod.
struct Script {
  std::unique_ptr<Container> container;  ///< The one that upgrades, or else the likeliest.
  std::vector<helm::HelmLine> lines;
  std::vector<helm::HelmLine> upgrades;      ///< Those of `lines` that may be an upgrade.
  std::vector<helm::HelmLine> lines_of_pod;  ///< With those of its other containers.
  std::string unread;                        ///< Why a script could not be followed.

  /// A file as that line would read it: mounted, written by the script, or its standard input.
  helm::FileLookup files_of(const helm::HelmLine& line);
};

inline constexpr const char* kNoUpgradeLine = "no `helm upgrade` line is in its command or a mounted script";

/// Empty for a null `cron_job`.
Script read_script(kube::ApiClient& api, const Json& cron_job, redact::Redactor& redactor);

/// The annotation driftgate/upgrade-flags in place of the flags of `line`, but for those that say which release and
/// chart are meant.
helm::HelmLine with_stated_flags(helm::HelmLine line, const std::string& annotation, Script& script);

/// driftgate/KEY; empty where the CronJob lacks it.
Setting annotation_of(const Json& cron_job, const std::string& key);

/// Empty for a word that is absent or unknown.
std::string known_text(const std::optional<shell::ShellWord>& word);

}  // namespace driftgate::cronjob
