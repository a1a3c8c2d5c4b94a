#pragma once

#include "kube/client.hpp"
#include "redact/redactor.hpp"
#include "shell/script.hpp"

namespace driftgate::cronjob {

/// The subcommands of helm, besides `upgrade`, that change a release.
inline bool changes_release(std::string_view subcommand) {
  return is_one_of(subcommand, {"install", "uninstall", "un", "delete", "del", "rollback"});
}

/// A container of a CronJob as it would see itself. ConfigMaps and Secrets are read only when asked for,
/// and what comes from a Secret is taught to the redactor.
class Container {
 public:
  Container(kube::ApiClient& api, const Json& cron_job, Json spec, redact::Redactor& redactor);

  std::string image() const { return text_at(spec_, {"image"}); }
  std::optional<std::string> variable(const std::string& name);
  /// The content of a file that is mounted from a ConfigMap or a Secret, or that names the pod's namespace.
  std::optional<std::string> file(const std::string& path);
  /// Whether another container may write that file while this one runs.
  bool shares(const std::string& path) const;

  redact::Redactor& redactor() { return redactor_; }

  /// Each run of helm in its command, its inline scripts and its mounted scripts. Throws where a script
  /// is too large to follow.
  std::vector<shell::HelmRun> helm_runs();

 private:
  std::optional<std::string> variable_before(const std::string& name, size_t end);
  std::string expand_references(const std::string& text, size_t end);
  std::optional<std::string> stored_value(bool secret, const std::string& name, const std::string& key);
  std::pair<Json, std::string> mount_of(const std::string& path) const;
  std::optional<std::string> file_in_volume(const Json& volume, const std::string& path);
  const Json& stored(bool secret, const std::string& name);
  Strings helm_variables();

  kube::ApiClient& api_;
  redact::Redactor& redactor_;
  std::string namespace_name_;
  Json pod_;
  Json spec_;
  std::map<std::string, Json> sources_;
};

}  // namespace driftgate::cronjob
