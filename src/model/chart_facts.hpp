#pragma once

#include <memory>
#include <optional>

#include "model/ledger.hpp"
#include "model/render_effect.hpp"
#include "model/unknown_values.hpp"

namespace driftgate {

struct Snapshot;

/// A default that --reuse-values hides. A value is there only if it is a published chart's own default.
struct StaleDefault {
  enum class Kind : uint8_t { kChanged, kNew, kRemoved };
  std::string key;
  Kind kind = Kind::kChanged;
  Json kept;
  Json fresh;
  bool frozen_earlier = false;  ///< The installed version's default is hidden already.
};

/// It names the operator's keys, and holds none of their values.
struct ValuesFacts {
  std::vector<StaleDefault> stale;
  std::optional<std::vector<RenderEffect>> effects;  ///< Unset unless both values modes were rendered.
  std::string fresh_refusal;                         ///< Why --reset-then-reuse-values does not render.
  /// The same upgrade under --reset-then-reuse-values, where that differs.
  std::shared_ptr<Snapshot> with_new_defaults;
  Strings lost;
  Strings replaced;  ///< Overrides to which the upgrader gives another value.
  std::vector<UnknownOverride> unknown;
  std::map<std::string, std::string> departures;  ///< From --intended-values.
};

/// A way in which the target's version number does not name one content.
struct Collision {
  enum class Kind : uint8_t { kChanged, kListedTwice, kTie, kWrongDigest, kMislabelled };
  Kind kind = Kind::kChanged;
  ContentChange change;
  std::string other;  ///< When it was first seen, the other version, or the promised digest.
};

/// How the installed chart departs from the one published under its version.
struct DarkChange {
  ContentChange change;
  std::string fingerprint;  ///< Of what is published.
  Strings not_compared;
};

/// What is known about the release's values and about the published versions of its chart.
struct ChartFacts {
  ValuesFacts values;
  std::vector<Collision> collisions;
  std::optional<DarkChange> dark;
  std::vector<Sighting> sightings;  ///< Of this run.
};

/// The stored ledger of first sightings, with this run's added.
inline Json updated_ledger(const Json& ledger, const ChartFacts& facts) {
  return with_sightings(ledger, facts.sightings);
}

}  // namespace driftgate
