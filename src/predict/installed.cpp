#include "predict/installed.hpp"

#include "chart/ledger.hpp"
#include "predict/same_chart.hpp"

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

class InstalledComparer {
 public:
  InstalledComparer(ApiClient& api, const Release& release, std::optional<Sighting> first)
      : api_(api), release_(release), first_(std::move(first)) {}

  DarkChange compare(const Outline& published) const {
    const Content& content = published.content;
    const Json& chart = release_.deployed.chart;
    DarkChange dark{compare_content(recordable_content_of(read_recorded_chart(chart)), published.recordable),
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
    if (published.has_subcharts) {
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

}  // namespace

InstalledChart compare_installed(ApiClient& api, const Inputs& inputs, const Json& ledger, const Redactor& redactor,
                                 Remarks& remarks) {
  const Charts& charts = *inputs.charts;
  const Record& record = inputs.release.deployed;
  const std::string check = "the installed chart against the published " + record.chart_version();
  if (!charts.why_not_installed.empty()) remarks.skipped.push_back({check, charts.why_not_installed});
  const InstalledComparer comparer(api, inputs.release,
                                   first_sighting(ledger, record.chart_name(), record.chart_version()));
  const auto distance = [](const DarkChange& of) {
    return std::pair(of.change.working.size(), of.change.inert.size());
  };
  InstalledChart nearest;
  try {
    for (const Published& archive : charts.installed) {
      const Outline published = archive.outline();
      if (!nearest.defaults) nearest.defaults = published.defaults;
      DarkChange found = comparer.compare(published);
      if (nearest.dark && distance(*nearest.dark) <= distance(found)) continue;
      nearest.content = found.change.working.empty() ? std::optional(published.content) : std::nullopt;
      nearest.dark = std::move(found);
    }
  } catch (const Error& error) {
    remarks.cannot_check("the installed chart against the published one", error, redactor.error_line(error.cause()));
    return {nearest.defaults};
  }
  if (!nearest.dark) return nearest;
  // Another version brings its whole content, so nothing of it can go unnoticed under the old number.
  const bool moves_on = charts.target && charts.target->version != record.chart_version();
  if (!nearest.dark->not_compared.empty() && !moves_on)
    remarks.skipped.push_back({"part of " + check, join(nearest.dark->not_compared, "; ")});
  if (nearest.dark->change.empty()) nearest.dark.reset();
  return nearest;
}

}  // namespace driftgate
