#include <algorithm>

#include "base/error.hpp"
#include "chart/defaults.hpp"
#include "helm/values_arguments.hpp"
#include "observe/chart.hpp"

namespace driftgate {
namespace {

/// `published` is the defaults of the installed version, as the repository has them.
StaleDefault stale_default(const HiddenDefault& hidden, const std::optional<Defaults>& published, bool fresh_is_public,
                           const Redactor& redactor) {
  using Kind = StaleDefault::Kind;
  StaleDefault stale{key_text(hidden.key)};
  if (hidden.kept.is_null()) stale.kind = Kind::kNew;
  if (hidden.fresh.is_null()) stale.kind = Kind::kRemoved;
  const auto shown = [&](const Json& value) {
    return std::ranges::any_of(hidden.key, names_a_secret) && !value.is_boolean()
               ? Json()
               : redactor.scrub_value(value, hidden.key.back());
  };
  // The record mixes old defaults with the operator's values, so only the repository can vouch for one.
  const bool kept_is_public = published && value_under(published->all, hidden.key) == hidden.kept;
  if (kept_is_public) stale.kept = shown(hidden.kept);
  if (fresh_is_public) stale.fresh = shown(hidden.fresh);
  stale.frozen_earlier = published && !kept_is_public;
  return stale;
}

/// An installed version that cannot be read must not hold back a newer one. observe_versions() lists it as skipped.
std::optional<Defaults> installed_defaults(const std::vector<Published>& installed) {
  if (installed.empty()) return std::nullopt;
  try {
    return defaults_of(installed.front().files);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void observe_values(const Settings& settings, const Release& release, const Target& target, Snapshot& snapshot) {
  ValuesFacts& facts = snapshot.chart_facts.values;
  const Record& record = release.deployed;
  const Json stored = map_at(record.chart, {"values"});
  const auto& chart = target.charts.target;
  const auto published = installed_defaults(target.charts.installed);
  const std::optional<Defaults> next = chart ? defaults_of(chart->files) : published;
  const Json given = values_of(settings.flags.values);
  const bool discards = discards_overrides(settings.flags.values_mode, given);
  const Json overrides = discards ? given : overlaid(record.overrides, given);
  // Only the first revision is sure to have stored the chart's own defaults.
  const Json earlier = published ? published->all : (record.revision == 1 ? stored : Json::object());

  // With no newer version, values that are not the published ones because the chart ships dark are not stale.
  const auto& dark = snapshot.chart_facts.dark;
  const bool values_are_dark = !chart && dark && is_listed("values.yaml", dark->change.working);
  if (settings.flags.values_mode == ValuesMode::kReuse && next && !values_are_dark) {
    for (const HiddenDefault& hidden : hidden_defaults(stored, overrides, *next)) {
      facts.stale.push_back(stale_default(hidden, published, !chart || chart->download, snapshot.redactor));
    }
    facts.effects = target.effects;
    facts.fresh_refusal = target.fresh && target.fresh->refusal ? target.fresh->refusal->reason : "";
  }
  if (discards) {
    for (const ValueKey& key : lost_overrides(record.overrides, given, next ? next->all : earlier)) {
      facts.lost.push_back(key_text(key));
    }
  }
  for (const ValueKey& key : replaced_overrides(record.overrides, values_of(settings.upgraders_values))) {
    if (value_under(given, key) != value_under(record.overrides, key)) facts.replaced.push_back(key_text(key));
  }
  if (chart) facts.unknown = unknown_overrides(overrides, next->all, earlier, values_readers_of(chart->files));
  if (settings.intended_values) {
    facts.departures = departures_from(*settings.intended_values, stored, record.overrides, earlier);
  }
}

}  // namespace driftgate
