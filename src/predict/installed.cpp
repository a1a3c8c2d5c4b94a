#include "predict/installed.hpp"

#include "chart/ledger.hpp"
#include "predict/same_chart.hpp"

namespace driftgate::predict {
namespace {

/// Whether the record's values are the chart's own, and not those that --reuse-values put in their place.
bool keeps_own_defaults(kube::ApiClient& api, const helm::Release& release) {
  const helm::Record& record = release.deployed;
  if (record.revision == 1) return true;
  const auto replaced = record.is_rollback ? std::nullopt : helm::read_replaced_record(api, release);
  if (!replaced) return false;
  const Json reused = helm::overlaid(map_at(replaced->chart, {"values"}), replaced->overrides);
  const Json& stored = at(record.chart, {"values"});
  const bool has_subcharts = !list_at(record.chart, {"metadata", "dependencies"}).empty();
  const auto differs = [&](const helm::ValueKey& key) {
    return !helm::value_under(reused, key).empty() && helm::value_under(reused, key) != helm::value_under(stored, key);
  };
  // Subcharts bring new keys even under --reuse-values.
  const auto is_new = [&](const helm::ValueKey& key) { return !has_subcharts && !helm::has_key(reused, key); };
  return std::ranges::any_of(helm::leaf_keys(reused), differs) || std::ranges::any_of(helm::leaf_keys(stored), is_new);
}

class InstalledComparer {
 public:
  InstalledComparer(kube::ApiClient& api, const helm::Release& release, std::optional<chart::Sighting> first)
      : api_(api), release_(release), first_(std::move(first)) {}

  DarkChange compare(const chart::Outline& published) const {
    const chart::Content& content = published.content;
    const Json& chart = release_.deployed.chart;
    DarkChange dark{
        chart::compare_content(chart::recordable_content_of(chart::read_recorded_chart(chart)), published.recordable),
        content.fingerprint()};
    // The ledger has what the record lacks, unless the version changed before it was installed.
    const Strings since = first_ && !first_->changed
                              ? chart::compare_content(first_->content, chart::abridged(content)).working
                              : Strings();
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
  kube::ApiClient& api_;
  const helm::Release& release_;
  std::optional<chart::Sighting> first_;
};

}  // namespace

InstalledChart compare_installed(kube::ApiClient& api, const Inputs& inputs, const Json& ledger,
                                 const redact::Redactor& redactor, Remarks& remarks) {
  const chart::Charts& charts = *inputs.charts;
  const helm::Record& record = inputs.release.deployed;
  const std::string check = "the installed chart against the published " + record.chart_version();
  if (!charts.why_not_installed.empty()) remarks.skipped.push_back({check, charts.why_not_installed});
  const InstalledComparer comparer(api, inputs.release,
                                   chart::first_sighting(ledger, record.chart_name(), record.chart_version()));
  const auto distance = [](const DarkChange& of) {
    return std::pair(of.change.working.size(), of.change.inert.size());
  };
  InstalledChart nearest;
  try {
    for (const chart::Published& archive : charts.installed) {
      const chart::Outline published = archive.outline();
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

}  // namespace driftgate::predict
