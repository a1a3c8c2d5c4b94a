#include "chart/ledger.hpp"

namespace driftgate::chart {
namespace {

constexpr int64_t kLedgerFormat = 1;
constexpr size_t kMostSightings = 32;
constexpr size_t kLargestLedger = size_t{128} << 10U;
constexpr size_t kMostBytesOfFiles = size_t{24} << 10U;

std::optional<Sighting> stored_sighting(const Json& entry) {
  const auto time = parse_time(text_at(entry, {"at"}));
  if (!time || map_at(entry, {"working"}).empty()) return std::nullopt;
  Sighting sighting{text_at(entry, {"chart"}), text_at(entry, {"version"}), *time};
  for (const auto& [path, hash] : map_at(entry, {"working"})) sighting.content.working[path] = plain_text(hash);
  for (const auto& [path, hash] : map_at(entry, {"inert"})) sighting.content.inert[path] = plain_text(hash);
  sighting.changed = flag_at(entry, {"changed"});
  return sighting;
}

Json sighting_json(const Sighting& sighting) {
  const Content content = abridged(sighting.content);
  return {{"chart", sighting.chart},    {"version", sighting.version}, {"at", format_time(sighting.at)},
          {"working", content.working}, {"inert", content.inert},      {"changed", false}};
}

bool is_sighting_of(const Json& entry, const std::string& chart, const std::string& version) {
  return text_at(entry, {"chart"}) == chart && text_at(entry, {"version"}) == version;
}

}  // namespace

std::string ledger_problem(const Json& ledger) {
  if (ledger.is_null()) return "";
  if (integer_at(ledger, {"format"}) > kLedgerFormat) return "the ledger is from a newer driftgate";
  const bool whole = integer_at(ledger, {"format"}) == kLedgerFormat && at(ledger, {"sightings"}).is_array() &&
                     std::ranges::all_of(list_at(ledger, {"sightings"}),
                                         [](const Json& entry) { return stored_sighting(entry).has_value(); });
  return whole ? "" : "the ledger is damaged; reconcile keeps what it can read of it";
}

std::optional<Sighting> first_sighting(const Json& ledger, const std::string& chart, const std::string& version) {
  if (integer_at(ledger, {"format"}) != kLedgerFormat) return std::nullopt;
  for (const Json& entry : list_at(ledger, {"sightings"})) {
    if (is_sighting_of(entry, chart, version)) return stored_sighting(entry);
  }
  return std::nullopt;
}

Content abridged(Content content) {
  for (auto* files : {&content.working, &content.inert}) {
    size_t bytes = 0;
    const auto excess = std::ranges::find_if(*files, [&](const auto& file) {
      bytes += file.first.size() + file.second.size();
      return bytes > kMostBytesOfFiles;
    });
    if (excess == files->end()) continue;
    const std::string rest = Content{{excess, files->end()}}.fingerprint();
    files->erase(excess, files->end());
    (*files)["(other files)"] = rest;
  }
  return content;
}

Json with_sightings(const Json& ledger, const std::vector<Sighting>& seen) {
  if (seen.empty() || integer_at(ledger, {"format"}) > kLedgerFormat) return ledger;
  Json::array_t entries = list_at(ledger, {"sightings"});
  std::erase_if(entries, [](const Json& entry) { return !stored_sighting(entry); });
  for (const Sighting& sighting : seen) {
    Json entry = sighting_json(sighting);
    const auto known = std::ranges::find_if(
        entries, [&](const Json& stored) { return is_sighting_of(stored, sighting.chart, sighting.version); });
    if (known != entries.end()) {
      // Once a changed version has been let through, the first content is not the one that was installed.
      if (!sighting.installed || !flag_at(*known, {"changed"})) {
        if (!sighting.installed) (*known)["changed"] = at(*known, {"working"}) != entry["working"];
        entry = *known;
      }
      entries.erase(known);
    }
    entries.push_back(std::move(entry));
  }
  while (entries.size() > seen.size() &&
         (entries.size() > kMostSightings || to_text(entries).size() > kLargestLedger)) {
    entries.erase(entries.begin());
  }
  return {{"format", kLedgerFormat}, {"sightings", entries}};
}

}  // namespace driftgate::chart
