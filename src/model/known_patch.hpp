#pragma once

#include "base/time.hpp"
#include "merge/path.hpp"
#include "model/object.hpp"

namespace driftgate::inline model {

/// A patch as a run saw it, so that a later run can tell whether it went.
struct KnownPatch {
  std::string id;       ///< That of its `patch-lost` finding, which follows the patch's value.
  std::string finding;  ///< The finding that told its fate.
  ObjectRef object;
  merge::Path path;  ///< Empty where the patch was to delete the object.
  int64_t revision = 0;
  std::string manager;
  std::string adopted_by;  ///< The version that was to take it up, if any.
  bool whole = false;      ///< `path` and `to` are as they were. If not, neither value is here.
  Json from;
  Json to;
  Strings secret_keys;
  std::optional<Time> lost_at;
  int64_t lost_with = 0;   ///< The revision.
  bool in_secret = false;  ///< Its path or values are free text, which only driftgate's own Secret may keep.
  Json free_text;          ///< What that Secret is to keep, where this run has it. It is never a part of the state.

  /// Moves the path and the values to `free_text`.
  void withhold(merge::Path public_path);
  /// The whole patch again, from what the Secret has kept. Unchanged where that is missing or damaged.
  KnownPatch with_free_text(const Json& kept) const;
};

/// Throws where it is damaged.
KnownPatch read_known_patch(const Json& record);
Json as_json(const KnownPatch& patch);

inline constexpr std::string_view kFreeTextKey = "patches.json";

/// driftgate's own Secret, beside the state.
std::string own_secret_name(const std::string& release);
/// The `free_text` of each patch by its id; empty where the Secret is null or damaged.
Json free_texts_in(const Json& own_secret);

}  // namespace driftgate::inline model
