#pragma once

#include "chart/access.hpp"
#include "chart/copy.hpp"
#include "kube/client.hpp"
#include "model/scenario.hpp"
#include "redact/redactor.hpp"
#include "upgrader/request.hpp"

namespace driftgate {

class Upgrader;

/// How one release is upgraded. Each setting comes from a flag, else a driftgate/* annotation on the
/// upgrader, else the upgrader itself.
struct Settings {
  std::shared_ptr<const Upgrader> upgrader;
  Subject subject;  ///< As far as it takes no request.
  std::string release;
  std::string namespace_name;
  bool is_asked = true;  ///< False for the upgrader's other releases, where --release names one.
  std::string repository;
  std::string chart;  ///< Empty for the installed chart's name.
  std::string to;
  std::string helm_program;      ///< Empty unless the user chose one.
  std::optional<HelmSpan> helm;  ///< Unset where nothing tells.
  std::string driver;
  UpgradeFlags flags;
  std::vector<ValuesSource> upgraders_values;  ///< Those of `flags` that are not from driftgate's command line.
  std::vector<HelmLine> lines;                 ///< That `flags` come from.
  /// The upgrader does not upgrade where the published version is the installed one, or is older than that.
  bool skips_same_version = false;
  bool skips_older_version = false;
  bool always_renders = false;  ///< Even the chart that is installed.
  Access access;
  /// Only the user's own line sets these.
  std::shared_ptr<const ChartCopy> chart_copy;
  std::optional<int64_t> rollback_to;  ///< A revision; 0 for the one before the last.
  Strings post_renderer;               ///< Its flags.
  bool skips_crds = false;
  Strings accepted;  ///< As Request::accepted.
  std::optional<Json> intended_values;
  bool wants_diff = false;

  std::map<std::string, Setting> shown;
  Redactor redactor;
  std::optional<Error> problem;  ///< The first setting that could not be worked out.
};

/// For each release that the upgrader upgrades, with those that are asked for first; never empty.
/// Reports trouble in `problem` and does not throw, since the upgrader may still have to be paused.
/// `cron_job` is null where only the request tells.
std::vector<Settings> resolve_settings(ApiClient& api, const Request& request, const Json& cron_job);

/// From HELM_DRIVER: "secret", "configmap", or empty for either. Throws for any other.
std::string record_driver(const std::string& variable);

/// The Helm version that an image's tag names, or "latest"; else empty.
std::string helm_version_of_image(const std::string& image);

}  // namespace driftgate
