#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shared_json.hpp"
#include "base/time.hpp"
#include "merge/path.hpp"

namespace driftgate::merge {

inline constexpr std::string_view kHelmManager = "helm";
inline constexpr std::string_view kFluxManager = "helm-controller";
inline constexpr std::string_view kOwnManager = "driftgate";

/// An entry of an object's managedFields.
struct Owner {
  std::string manager;
  bool applied = false;      ///< By server-side apply, not by an update.
  bool whole = false;        ///< Owns the value itself, not just something inside it.
  std::optional<Time> time;  ///< Its last write to any field of the object.
  bool embeds_helm = false;  ///< See mark_embedded_helm.

  bool is_helm() const { return embeds_helm || manager == kHelmManager || manager == kFluxManager; }
  /// The server's stand-in for whoever wrote the object before it tracked owners.
  bool is_unknown() const { return manager == "before-first-apply"; }
  bool is_control_plane() const;
  /// A person, or a tool or controller of theirs.
  bool is_outsider() const { return !is_helm() && !is_unknown() && !is_control_plane() && manager != kOwnManager; }
};

/// Scaling records no owner where the field had none, so there an unowned value need not be a default.
bool is_scale_field(const Path& path);

/// Those who own the value at `path` or a part of it; else those who own an atomic value around it.
std::vector<Owner> owners_of(const Json& object, const Path& path);

/// A program that embeds Helm, such as Terraform's provider, is a manager of its own name. It is known by having set
/// Helm's mark of ownership, and by writing nothing since the last revision. This marks its entries for owners_of.
/// A person who adopts an object or makes it anew sets that mark too, so kubectl never counts.
void mark_embedded_helm(SharedJson& object, Time last_revision);

}  // namespace driftgate::merge
