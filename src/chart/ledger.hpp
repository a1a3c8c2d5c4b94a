#pragma once

#include "base/json.hpp"
#include "base/time.hpp"
#include "chart/content.hpp"

// First sightings of chart versions. docs/formats.md describes how they are stored.
namespace driftgate::chart {

struct Sighting {
  std::string chart;
  std::string version;
  Time at;
  Content content;
  bool installed = false;  ///< Seen as the installed version, not as the target.
  bool changed = false;    ///< It had other content later, while it was the target.
};

/// Why the stored ledger cannot be used; empty where it can.
std::string ledger_problem(const Json& ledger);

std::optional<Sighting> first_sighting(const Json& ledger, const std::string& chart, const std::string& version);

/// The content as the ledger keeps it: of a very large chart, the last files count as one.
Content abridged(Content content);

/// Adds what is new, and drops the oldest to stay in bounds. A ledger in a newer format is left as it is.
Json with_sightings(const Json& ledger, const std::vector<Sighting>& seen);

}  // namespace driftgate::chart
