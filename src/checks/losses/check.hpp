#pragma once

#include "rules/check.hpp"

namespace driftgate::checks::losses {

inline const Rule kObjectDeleted = rules::declare_rule({"object-deleted", Action::kHold});
inline const Rule kSecretRegenerated = rules::declare_rule({"secret-regenerated", Action::kHold});
inline const Rule kFieldDropped = rules::declare_rule({"field-dropped", Action::kHold});
inline const Rule kCrdStale = rules::declare_rule({"crd-stale", Action::kWarn});
inline const Rule kCrdNarrowed = rules::declare_rule({"crd-narrowed", Action::kHold});
inline const Rule kCapacityLost = rules::declare_rule({"capacity-lost", Action::kHold});

/// What exists now or is in the target, and would be gone after the upgrade.
rules::Check losses_check();

/// What depends on an object that the upgrade deletes.
struct Dependents {
  Strings names;  ///< The first few that it holds, or that use it.
  Text doubt;     ///< Why it could not be seen to be empty.
};

/// Keys of a Secret that the chart draws at random.
struct Redrawn {
  const ReleaseObject* secret = nullptr;
  Strings keys;
  Strings users;         ///< The workloads that read them.
  Strings with_storage;  ///< Those whose stored data may want the old value.
};

/// A part of the target that after lacks, or one that after keeps in its place.
struct DroppedField {
  const ReleaseObject* object = nullptr;
  merge::Path path;
  bool lingers = false;
};

/// A CRD in the chart's crds/ that differs from the cluster's.
struct StaleCrd {
  ObjectRef ref;
  ObjectRef defines;  ///< Without a name.
  Commands apply;
};

/// A CRD that the upgrade takes fields or versions from.
struct NarrowedCrd {
  const ReleaseObject* crd = nullptr;
  bool is_from_folder = false;     ///< Of crds/, and no template.
  std::set<std::string> fields;    ///< Those that go, and that some object sets.
  std::set<std::string> versions;  ///< Those that go, and that some object is written in.
  Strings objects;
};

struct LossFacts {
  std::map<const ReleaseObject*, Dependents> dependents;
  std::vector<Redrawn> redrawn;
  std::vector<DroppedField> dropped;
  std::vector<StaleCrd> stale_crds;
  std::vector<NarrowedCrd> narrowed_crds;
};

std::map<const ReleaseObject*, Dependents> gather_dependents(const Scenario& scenario, rules::Lookups& lookups,
                                                             Remarks& remarks);
std::vector<Redrawn> gather_redrawn(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks);
std::vector<DroppedField> find_dropped_fields(const Scenario& scenario);
std::vector<StaleCrd> gather_stale_crds(const Scenario& scenario, const std::vector<DroppedField>& dropped,
                                        rules::Lookups& lookups, Remarks& remarks);
std::vector<NarrowedCrd> gather_narrowed_crds(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks);

void judge_deletions(const Scenario& scenario, const LossFacts& facts, Drafts& findings);
void judge_redrawn(const Scenario& scenario, const LossFacts& facts, Drafts& findings);
void judge_dropped_fields(const rules::Context& context, const LossFacts& facts, Drafts& findings);
void judge_stale_crds(const Scenario& scenario, const LossFacts& facts, Drafts& findings);
void judge_narrowed_crds(const Scenario& scenario, const LossFacts& facts, Drafts& findings);

/// Holds for each workload or Service that goes only because reused values hide a default.
void amend_deletions(const rules::Context& context, const LossFacts& facts, const rules::Futures& futures,
                     rules::Outcome& outcome);

/// The value of a Secret's key as a manifest has it; nothing where it has none.
std::optional<std::string> rendered_value(const helm::Manifest& manifest, const ObjectRef& secret,
                                          const std::string& key);

/// The workloads among `pods` that cannot start without the object, or without that key of it.
std::vector<const kube::Pod*> users_of(const ObjectRef& ref, const std::string& key,
                                       const std::vector<kube::Pod>& pods);

}  // namespace driftgate::checks::losses
