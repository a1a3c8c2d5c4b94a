#pragma once

#include "model/finding.hpp"
#include "model/memory.hpp"

namespace driftgate {

inline constexpr std::string_view kStateKey = "state.json";
inline constexpr std::string_view kReportKey = "report.json";

/// What driftgate remembers about a release. docs/formats.md describes how it is stored.
struct State {
  std::vector<Acceptance> acceptances;
  std::optional<Signature> hold;
  std::optional<Signature> resumed;  ///< The end of the last hold by hand.
  Json ledger;                       ///< First sightings of chart versions; see chart/ledger.hpp.
  Json policy;                       ///< See plan/stored.hpp.
  Memory memory;
  Json other_fields;  ///< Written by a later version, and kept.
};

std::string state_config_map_name(const std::string& release);

/// The state in a ConfigMap; empty for null. Throws where it is damaged or in a newer format.
State read_state(const Json& config_map);
Json as_json(const State& state);
Json as_json(const Signature& signature);
Json as_json(const Acceptance& acceptance);

}  // namespace driftgate
