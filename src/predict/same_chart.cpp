#include "predict/same_chart.hpp"

#include "chart/ledger.hpp"

namespace driftgate::predict {

bool has_same_defaults(const Json& stored, const chart::Outline& published) {
  const Json& own = published.own_values;
  const helm::Defaults& defaults = published.defaults;
  const auto agrees = [&](const helm::ValueKey& key) {
    const bool in_subchart = defaults.of_subcharts.contains(key.front());
    if (in_subchart && (!helm::has_key(own, key) || is_listed("global", key))) return true;
    const Json& recorded = helm::value_under(stored, key);
    const Json& wanted = helm::value_under(defaults.all, key);
    // What is imported from a subchart that is off is not in the record.
    return recorded == wanted || (in_subchart && helm::value_under(own, key).empty()) ||
           (recorded.is_null() && !helm::has_key(own, key));
  };
  return std::ranges::all_of(helm::leaf_keys(own), agrees) && std::ranges::all_of(helm::leaf_keys(stored), agrees);
}

bool is_installed_chart(const chart::Outline& published, const Inputs& inputs) {
  const helm::Record& record = inputs.release.deployed;
  const chart::Content recorded = chart::recordable_content_of(chart::read_recorded_chart(record.chart));
  if (!chart::compare_content(recorded, published.recordable).working.empty()) return false;
  if (inputs.task.subject.upgrade.flags.values_mode != ValuesMode::kReuse &&
      !has_same_defaults(at(record.chart, {"values"}), published)) {
    return false;
  }
  if (!published.has_subcharts) return true;
  // The record keeps no subcharts. They are the same if this content was published before the revision was made.
  const auto first = chart::first_sighting(inputs.ledger, record.chart_name(), record.chart_version());
  return first && !first->changed && !record.is_rollback && first->at < record.made_at &&
         chart::compare_content(first->content, chart::abridged(published.content)).working.empty();
}

}  // namespace driftgate::predict
