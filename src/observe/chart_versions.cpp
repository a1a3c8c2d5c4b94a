#include <algorithm>

#include "chart/defaults.hpp"
#include "chart/fingerprint.hpp"
#include "observe/chart.hpp"

namespace driftgate {
namespace {

/// Whether the record's values are the chart's own, and not those that --reuse-values put in their place.
bool keeps_own_defaults(ApiClient& api, const Release& release) {
  const Record& record = release.deployed;
  if (record.revision == 1) return true;
  const auto replaced = record.is_rollback ? std::nullopt : read_replaced_record(api, release);
  if (!replaced) return false;
  const Json reused = overlaid(map_at(replaced->chart, {"values"}), replaced->overrides);
  const Json& stored = at(record.chart, {"values"});
  const bool has_subcharts = !list_at(record.chart, {"metadata", "dependencies"}).empty();
  const auto differs = [&](const ValueKey& key) {
    return !value_under(reused, key).empty() && value_under(reused, key) != value_under(stored, key);
  };
  // Subcharts bring new keys even under --reuse-values.
  const auto is_new = [&](const ValueKey& key) { return !has_subcharts && !has_key(reused, key); };
  return std::ranges::any_of(leaf_keys(reused), differs) || std::ranges::any_of(leaf_keys(stored), is_new);
}

/// Helm merges the values of the subcharts that are on into the record's, so those are left aside.
bool has_same_defaults(const Json& stored, const ChartFiles& published) {
  const Defaults defaults = defaults_of(published);
  const Json own = map_at(published.yaml("values.yaml"), {});
  const auto agrees = [&](const ValueKey& key) {
    const bool in_subchart = defaults.of_subcharts.contains(key.front());
    if (in_subchart && (!has_key(own, key) || is_listed("global", key))) return true;
    const Json& recorded = value_under(stored, key);
    const Json& wanted = value_under(defaults.all, key);
    // What is imported from a subchart that is off is not in the record.
    return recorded == wanted || (in_subchart && value_under(own, key).empty()) ||
           (recorded.is_null() && !has_key(own, key));
  };
  return std::ranges::all_of(leaf_keys(own), agrees) && std::ranges::all_of(leaf_keys(stored), agrees);
}

class InstalledComparer {
 public:
  InstalledComparer(ApiClient& api, const Release& release, std::optional<Sighting> first)
      : api_(api), release_(release), first_(std::move(first)) {}

  DarkChange compare(const ChartFiles& published, const Content& content) const {
    const Json& chart = release_.deployed.chart;
    DarkChange dark{
        compare_content(recordable_content_of(read_recorded_chart(chart)), recordable_content_of(published)),
        content.fingerprint()};
    // The ledger has what the record lacks, unless the version changed before it was installed.
    const Strings since =
        first_ && !first_->changed ? compare_content(first_->content, abridged(content)).working : Strings();
    if (!has_same_defaults(at(chart, {"values"}), published)) {
      if (is_listed("values.yaml", since) || keeps_own_defaults(api_, release_)) {
        dark.change.working.emplace_back("values.yaml");
      } else {
        dark.not_compared.emplace_back("values.yaml, which --reuse-values replaces in the release record");
      }
    }
    std::ranges::copy_if(since, std::back_inserter(dark.change.working),
                         [](const std::string& path) { return path.starts_with("charts/"); });
    if (!published.subcharts().empty()) {
      dark.not_compared.push_back("subcharts, which the release record does not keep" +
                                  (first_ && !first_->changed ? ", before " + format_time(first_->at) : ""));
    }
    return dark;
  }

 private:
  ApiClient& api_;
  const Release& release_;
  std::optional<Sighting> first_;
};

void observe_installed(ApiClient& api, const Release& release, const Charts& charts, Snapshot& snapshot) {
  const Subject& subject = snapshot.subject;
  const std::string check = "the installed chart against the published " + subject.installed;
  if (!charts.why_not_installed.empty()) {
    snapshot.skipped.push_back({check, snapshot.redactor.scrub(charts.why_not_installed)});
  }
  const InstalledComparer comparer(api, release,
                                   first_sighting(snapshot.state.ledger, subject.chart, subject.installed));
  const Published* nearest = nullptr;
  DarkChange dark;
  for (const Published& published : charts.installed) {
    DarkChange found = comparer.compare(published.files, published.content);
    const auto distance = [](const DarkChange& of) {
      return std::pair(of.change.working.size(), of.change.inert.size());
    };
    if (nearest != nullptr && distance(dark) <= distance(found)) continue;
    nearest = &published;
    dark = std::move(found);
  }
  if (nearest == nullptr) return;
  if (!dark.not_compared.empty()) snapshot.skipped.push_back({"part of " + check, join(dark.not_compared, "; ")});
  if (dark.change.working.empty()) {
    snapshot.chart_facts.sightings.push_back(
        {subject.chart, subject.installed, snapshot.taken_at, nearest->content, true});
  }
  if (!dark.change.empty()) snapshot.chart_facts.dark = std::move(dark);
}

void observe_target_version(const TargetChart& target, Snapshot& snapshot) {
  ChartFacts& facts = snapshot.chart_facts;
  facts.collisions = target.collisions;
  const Sighting now{text_at(target.files.metadata(), {"name"}), target.version, snapshot.taken_at, target.content};
  const auto first = first_sighting(snapshot.state.ledger, now.chart, now.version);
  // An archive that is not the one promised is no measure for later ones.
  const auto is_suspect = [](const Collision& collision) { return collision.kind != Collision::Kind::kTie; };
  if (first || std::ranges::none_of(target.collisions, is_suspect)) facts.sightings.push_back(now);
  if (!first) return;
  const ContentChange change = compare_content(first->content, abridged(now.content));
  if (!change.empty()) facts.collisions.push_back({Collision::Kind::kChanged, change, format_time(first->at)});
}

}  // namespace

void observe_versions(ApiClient& api, const Settings& settings, const Release& release, const Charts& charts,
                      Snapshot& snapshot) {
  if (const std::string problem = ledger_problem(snapshot.state.ledger); !problem.empty()) {
    snapshot.skipped.push_back({"chart versions against their first sightings", problem});
  }
  try {
    observe_installed(api, release, charts, snapshot);
  } catch (const Error& error) {
    snapshot.skipped.push_back(
        {"the installed chart against the published one", snapshot.redactor.scrub(error.cause())});
  }
  // The installed version is version-ships-dark's business, unless it was asked for.
  const auto& target = charts.target;
  if (target && target->download && (target->version != snapshot.subject.installed || settings.to == target->version)) {
    observe_target_version(*target, snapshot);
  }
}

}  // namespace driftgate
