#pragma once

#include "model/chart_facts.hpp"
#include "model/manifests.hpp"
#include "model/policy.hpp"
#include "model/preflight_facts.hpp"
#include "model/state.hpp"
#include "model/upgrade.hpp"
#include "model/upgrader.hpp"
#include "redact/redactor.hpp"

namespace driftgate {

/// A field that server-side apply refuses to take from its owner.
struct Conflict {
  std::string field;  ///< As the server spells it.
  std::string manager;
};

/// Why Helm or the server refuses, already redacted.
struct Refusal {
  std::string reason;
  std::string path;
  std::optional<ObjectRef> object;
};

/// What an upgrade or a rollback would do to one object.
struct Prediction {
  /// Null where the object would not exist. Where there are conflicts, as if they were forced;
  /// where there is a refusal, the live object.
  Json after;
  std::vector<Conflict> conflicts;
  std::optional<Refusal> refusal;
  std::string denial;     ///< RBAC's answer, where the caller may not send the dry-run.
  bool is_local = false;  ///< The server did not judge it, so `after` was worked out here.
};

/// Of a hook that the upgrade would run.
struct HookFacts {
  bool replaces = true;  ///< Helm deletes the object that is there first.
  bool has_run = false;  ///< In the deployed revision; else the live object is an earlier revision's.
};

/// One object in all its versions; each is null where the object is not in it.
/// The values of Secrets are opaque tokens that are equal where the values were.
struct ReleaseObject {
  ObjectRef ref;
  Schema schema;
  std::optional<HookFacts> hook;
  Json shipped;
  Json attempted;                   ///< As the last revision rendered it, where that one failed or is pending.
  Json unpatched;                   ///< Live, as it would be without patches.
  bool unpatched_is_local = false;  ///< The server would not dry-run it, so it lacks defaults.
  Json live;
  Json target;
  std::optional<Prediction> upgrade;   ///< Unset where the server could not be asked.
  std::optional<Prediction> rollback;  ///< For a stuck release.

  /// What live is measured against: shipped, or the target for an object that the upgrade takes over.
  const Json& intended() const { return shipped.is_null() ? target : shipped; }
  /// After; or the target, where the upgrade of this object fails or could not be predicted.
  const Json& expected() const { return upgrade && !upgrade->refusal ? upgrade->after : target; }
};

/// An advisory check that could not run.
struct Skipped {
  std::string check;
  std::string cause;
};

/// What bears on the release's connections and is not part of it.
struct Surroundings {
  NetworkObjects objects;
  std::set<std::string> readable;  ///< Of the namespaces concerned, those whose policies are all known.
  std::string server_version;
};

enum class ReleaseStatus : uint8_t {
  kDeployed,
  kFailed,  ///< The last revision failed; an earlier one is deployed.
  kStuck,   ///< The last revision is pending, and no Job is running.
};

/// What a report says about a release besides its findings.
struct Subject {
  std::string namespace_name;
  std::string name;
  int64_t revision = 0;
  std::string chart;
  std::string installed;  ///< The chart's version.
  std::string target;     ///< The installed version where there is nothing newer.
  Upgrade upgrade;
  std::optional<Upgrader> upgrader;
  /// The flags that make another driftgate command mean this release, and this very plan.
  Strings release_flags;
  Strings plan_flags;
  Strings sign_in_flags;  ///< Those of `release_flags` that kubectl takes too.
};

/// All that is known about one release at one moment.
struct Snapshot {
  Subject subject;
  Time taken_at;
  ReleaseStatus status = ReleaseStatus::kDeployed;
  int64_t last_revision = 0;
  bool rendered = false;  ///< Else each object's target is what was shipped.
  std::string target_fingerprint;
  std::string flags_refusal;  ///< Why Helm would not take the flags of the upgrade.
  std::optional<Refusal> render_refusal;
  bool renders_with_new_defaults = false;  ///< Where it does not with --reuse-values.
  std::vector<ReleaseObject> objects;
  std::optional<Surroundings> surroundings;  ///< Read only where connections are at stake.
  ChartFacts chart_facts;
  PreflightFacts preflight;
  State state;
  Policy policy;      ///< The one to judge by.
  Redactor redactor;  ///< For values from objects, which the judge compares whole and shows scrubbed.
  Strings notes;      ///< Things to know that are not findings.
  std::vector<Skipped> skipped;
  std::vector<Error> errors;  ///< Essential things that could not be checked.
};

}  // namespace driftgate
