#pragma once

#include <map>

#include "base/json.hpp"

namespace driftgate {

enum class ValuesMode : uint8_t { kDefault, kReuse, kResetThenReuse, kReset };
enum class ApplyMethod : uint8_t { kClientSide, kServerSide };

/// As in the report: Helm's flag without its dashes, or "default".
std::string to_string(ValuesMode mode);
std::string to_string(ApplyMethod method);

/// Whether an upgrade in this mode, with these values of its own, drops the release's overrides.
bool discards_overrides(ValuesMode mode, const Json& given);

/// One -f or --set of any kind. It may hold passwords.
struct ValuesSource {
  std::string flag;  ///< "--values", "--set", "--set-string", "--set-json" or "--set-literal".
  std::string text;  ///< The file's content, or the flag's argument.
  std::string name;  ///< The file's path.

  bool operator==(const ValuesSource&) const = default;
};

/// The flags of a `helm upgrade` that bear on its result.
struct UpgradeFlags {
  ValuesMode values_mode = ValuesMode::kDefault;
  std::vector<ValuesSource> values;
  std::optional<bool> server_side;  ///< Unset is Helm 4's `auto`.
  bool force_conflicts = false;
  bool force_replace = false;
  bool take_ownership = false;
  bool rolls_back = false;  ///< --atomic or --rollback-on-failure.
  bool no_hooks = false;
  bool skip_schema_validation = false;

  bool operator==(const UpgradeFlags&) const = default;
};

/// A setting as the report shows it: never a secret.
struct Setting {
  std::string value;
  std::string source;  ///< "flag --repo", "env REPO_URL", ...
};

/// The upgrade that is being predicted.
struct Upgrade {
  std::string helm_version;
  int64_t helm_major = 0;
  UpgradeFlags flags;
  ApplyMethod apply = ApplyMethod::kClientSide;
  bool switches_to_server_side = false;
  std::string chart;       ///< A name in `repository`, a path, or an oci:// reference.
  std::string repository;  ///< Without credentials.
  bool plain_http = false;
  std::string driver;               ///< Where Helm keeps the release: "secret" or "configmap".
  bool discards_overrides = false;  ///< Only the upgrade's own --set and -f count.
  std::map<std::string, Setting> settings;
};

}  // namespace driftgate
