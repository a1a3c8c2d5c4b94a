#include "checks/values/effects.hpp"

#include <ranges>
#include <span>

#include "chart/defaults.hpp"
#include "chart/files.hpp"
#include "checks/values/statements.hpp"

namespace driftgate::checks::values {
namespace {

using helm::ValueKey;
using predict::Side;
using ValueKeys = std::vector<ValueKey>;

constexpr int kMostProbes = 40;
constexpr size_t kShortestMark = 3;

/// A text by which the value can be recognised in a manifest. Empty for a switch or a small number.
std::string mark_of(const Json& value) {
  std::string longest;
  if (value.is_structured()) {
    for (const Json& inner : value)
      longest = std::max(longest, mark_of(inner), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  } else if (!value.is_boolean() && !value.is_null()) {
    for (const std::string& line : split(plain_text(value), '\n')) {
      if (trim(line).size() > longest.size() && !contains(line, "{{")) longest = trim(line);
    }
  }
  return longest.size() < kShortestMark || is_one_of(longest, {"true", "false"}) ? "" : longest;
}

Json without_keys(Json values, std::span<const ValueKey> keys) {
  for (ValueKey key : keys) {
    if (!helm::has_key(values, key)) continue;
    // A map that is left empty goes too, since it would hide nothing.
    do {
      Json* holder = &values;
      for (const std::string& name : std::span(key).first(key.size() - 1)) holder = &(*holder)[name];
      holder->erase(key.back());
      key.pop_back();
    } while (!key.empty() && helm::value_under(values, key).empty());
  }
  return values;
}

Json with_keys(Json values, std::span<const ValueKey> keys, const Json& from) {
  for (const ValueKey& key : keys) {
    Json one = helm::value_under(from, key);
    for (const std::string& name : std::ranges::reverse_view(key)) one = Json::object({{name, one}});
    values = helm::overlaid(std::move(values), one);
  }
  return values;
}

class EffectFinder {
 public:
  EffectFinder(const Scenario& scenario, rules::Lookups& lookups, Remarks& remarks)
      : lookups_(lookups),
        inputs_(lookups.inputs),
        remarks_(remarks),
        old_(inputs_.release.deployed.overrides),
        shipped_(text_of(inputs_.release.deployed.manifest)),
        next_(text_of(lookups.render(scenario.subject.upgrade.flags, false)->manifest)) {}

  Effects find(const ValueKeys& discarded) && {
    Effects effects;
    ValueKeys kept = helm::leaf_keys(inputs_.overrides);
    std::erase_if(kept, [&](const ValueKey& key) { return !looks_ignored(key); });
    for (const ValueKey& key : idle_among(kept, false)) {
      const bool is_old = helm::value_under(old_, key) == helm::value_under(inputs_.overrides, key);
      const auto loss = is_old ? loss_of(key, false) : std::nullopt;
      if (loss) effects.ignored.push_back({key, *loss});
      if (!loss && !shows_in(shipped_, key) && !helm::has_key(old_defaults(), key)) effects.idle.push_back(key);
    }

    // Where one is plainly lost, the values were forgotten, and only those that the chart has dropped are in doubt.
    const auto is_plainly_lost = [&](const ValueKey& key) {
      return is_declared(key) && shows_in(shipped_, key) && !shows_in(next_, key);
    };
    const bool is_forgotten = std::ranges::any_of(discarded, is_plainly_lost);
    ValueKeys doubtful = discarded;
    std::erase_if(doubtful, [&](const ValueKey& key) { return is_forgotten && is_declared(key); });
    const ValueKeys idle = idle_among(doubtful, true);
    for (const ValueKey& key : discarded) {
      if (std::ranges::count(idle, key) == 0 || loss_of(key, true)) effects.discarded.push_back(key);
    }
    if (probes_ > kMostProbes)
      remarks_.skipped.push_back(
          {"the effect of some overrides", "too many of them look lost to render the chart for each"});
    return effects;
  }

 private:
  const Json& value_of(const ValueKey& key) const {
    return helm::value_under(helm::has_key(old_, key) ? old_ : inputs_.overrides, key);
  }
  const Json& old_defaults() const { return at(inputs_.release.deployed.chart, {"values"}); }

  /// Whether the next chart's defaults have the key or an empty map that takes any, or a template plainly reads it.
  bool is_declared(const ValueKey& key) const {
    const Json& defaults = inputs_.defaults->all;
    ValueKey known = key;
    while (!helm::has_key(defaults, known)) known.pop_back();
    if (known == key || (!known.empty() && helm::value_under(defaults, known).empty())) return true;
    if (!uses_) {
      uses_.emplace();
      for (const chart::ValuesReader& reader : chart::values_readers_of(inputs_.charts->target->files))
        append(*uses_, chart::values_uses(reader));
    }
    known.push_back(key[known.size()]);
    return std::ranges::any_of(
        *uses_, [&](const chart::ValuesUse& use) { return std::ranges::mismatch(known, use.key).in1 == known.end(); });
  }

  bool shows_in(const std::string& manifest, const ValueKey& key) const {
    const std::string mark = mark_of(value_of(key));
    return !mark.empty() && contains(manifest, mark);
  }

  bool looks_ignored(const ValueKey& key) const {
    const Json& value = helm::value_under(inputs_.overrides, key);
    const std::string mark = mark_of(value);
    if (value.is_null() || value == Json::object() || value == helm::value_under(inputs_.defaults->all, key) ||
        (!mark.empty() && contains(next_, mark)))
      return false;
    return !is_declared(key) || (value == helm::value_under(old_, key) && shows_in(shipped_, key));
  }

  /// Nothing where the chart refuses these values, or the renders are used up.
  std::optional<Statements> probe(Side side, const Json& values, bool anew = false) {
    if (++probes_ > kMostProbes) return std::nullopt;
    const auto rendering = lookups_.probe(side, values, anew);
    return rendering->refusal ? std::nullopt : std::optional(Statements(rendering->manifest));
  }

  /// With what the chart draws at random left out.
  const std::optional<Statements>& stable(Side side, const Json& values) {
    if (stable_.contains(side)) return stable_.at(side);
    const chart::ChartFiles& files =
        side == Side::kNext ? inputs_.charts->target->files : inputs_.charts->installed.front().files;
    auto& first = stable_[side] = probe(side, values);
    if (const auto again = first && chart::may_generate_values(files) ? probe(side, values, true) : std::nullopt)
      first->keep_stable(*again);
    return first;
  }

  /// Those that make no difference to the next chart, when they are taken away or `put_back`. It halves each group that
  /// does.
  ValueKeys idle_among(std::span<const ValueKey> keys, bool put_back) {
    if (keys.empty() || !stable(Side::kNext, inputs_.overrides)) return {};
    const auto other =
        probe(Side::kNext, put_back ? with_keys(inputs_.overrides, keys, old_) : without_keys(inputs_.overrides, keys));
    const Statements& usual = *stable_.at(Side::kNext);
    // The effect of a password may be only in a salted hash, or in what is drawn at random without it.
    const auto may_hide = [&](const ValueKey& key) { return usual.has_random_part() && is_declared(key); };
    if (other && !usual.differs_from(*other) && std::ranges::none_of(keys, may_hide)) return {keys.begin(), keys.end()};
    if (keys.size() == 1) return {};
    return idle_among(keys.first(keys.size() / 2), put_back) + idle_among(keys.subspan(keys.size() / 2), put_back);
  }

  /// Whether the upgrade gives the setting under a new key, which the next chart knows.
  bool has_moved(const ValueKey& key) const {
    const Json& value = value_of(key);
    return std::ranges::any_of(helm::leaf_keys(inputs_.overrides), [&](const ValueKey& other) {
      const auto is_shared = [&](const std::string& name) { return name != "enabled" && is_listed(name, key); };
      const bool is_same = helm::value_under(inputs_.overrides, other) == value &&
                           (!mark_of(value).empty() || std::ranges::any_of(other, is_shared));
      return !helm::has_key(old_, other) && is_declared(other) &&
             (is_same || (other.back() == key.back() && is_shared(other.back())));
    });
  }

  /// The objects that the override shaped, unless it had no effect or that effect is there by other means. Where that
  /// is in doubt, one that `is_dropped` counts as lost.
  std::optional<std::vector<ObjectRef>> loss_of(const ValueKey& key, bool is_dropped) {
    if (has_moved(key) || (!is_dropped && shows_in(next_, key))) return std::nullopt;
    // What the line itself turns off is no loss, so the installed chart gets the line's values too.
    const Json values = helm::overlaid(map_at(old_, {}), inputs_.given);
    const bool is_published = !inputs_.charts->installed.empty() && !lookups_.installed(remarks_).dark;
    const auto without = is_published && stable(Side::kInstalled, values)
                             ? probe(Side::kInstalled, without_keys(values, {&key, 1}))
                             : std::nullopt;
    if (!without) return loss_by_the_record(key, is_dropped);
    const Statements& with = *stable_.at(Side::kInstalled);
    if (!with.differs_from(*without))
      return is_dropped && with.has_random_part() ? loss_by_the_record(key, true) : std::nullopt;
    const Statements& next = *stable_.at(Side::kNext);
    const Statements added = with.without(*without);
    if (!added.empty())
      return added.is_mostly_in(next) && (!shows_in(shipped_, key) || shows_in(next_, key))
                 ? std::nullopt
                 : std::optional(added.objects());
    const Statements removed = without->without(with);
    return removed.is_mostly_in(next) ? std::optional(removed.objects()) : std::nullopt;
  }

  /// Helm's record has no subcharts, so it cannot be rendered. Its manifest and its defaults have to tell.
  std::optional<std::vector<ObjectRef>> loss_by_the_record(const ValueKey& key, bool is_dropped) const {
    const Json now = helm::overlaid(helm::overlaid(map_at(old_defaults(), {}), map_at(old_, {})), inputs_.given);
    for (ValueKey part(key.begin(), key.end() - 1); !part.empty(); part.pop_back()) {
      if (helm::value_under(now, part + Strings{"enabled"}) == false && part + Strings{"enabled"} != key)
        return std::nullopt;
    }
    // Another value of the line may be what puts it out of use.
    if (!is_dropped && is_declared(key) && inputs_.overrides != old_) return std::nullopt;
    if (shows_in(shipped_, key) && was_read({key.front()}))
      return Statements(inputs_.release.deployed.manifest).objects(mark_of(value_of(key)));
    const bool departs = helm::has_key(old_defaults(), key) && helm::value_under(old_defaults(), key) != value_of(key);
    return departs && was_read(key) && (is_dropped || mark_of(value_of(key)).empty())
               ? std::optional(std::vector<ObjectRef>())
               : std::nullopt;
  }

  /// What a subchart reads is not in the record, so there the key is taken at its word.
  bool was_read(const ValueKey& key) const {
    if (!recorded_) recorded_ = chart::read_recorded_chart(inputs_.release.deployed.chart);
    const auto is_subchart = [&](const Json& one) {
      return is_one_of(key.front(), {text_at(one, {"name"}), text_at(one, {"alias"})});
    };
    return std::ranges::any_of(list_at(inputs_.release.deployed.chart, {"metadata", "dependencies"}), is_subchart) ||
           std::ranges::any_of(recorded_->by_path, [&](const auto& file) {
             return file.first.starts_with("templates/") && contains(file.second, "." + key.back());
           });
  }

  rules::Lookups& lookups_;
  const predict::Inputs& inputs_;
  Remarks& remarks_;
  const Json& old_;      ///< The release's overrides.
  std::string shipped_;  ///< The text of each manifest.
  std::string next_;
  std::map<Side, std::optional<Statements>> stable_;
  mutable std::optional<std::vector<chart::ValuesUse>> uses_;
  mutable std::optional<chart::ChartFiles> recorded_;
  int probes_ = 0;
};

}  // namespace

Effects find_effects(const Scenario& scenario, const std::vector<helm::ValueKey>& discarded, rules::Lookups& lookups,
                     Remarks& remarks) {
  const predict::Inputs& inputs = lookups.inputs;
  if (!scenario.rendered || !inputs.defaults || (inputs.overrides.empty() && discarded.empty())) return {discarded};
  return EffectFinder(scenario, lookups, remarks).find(discarded);
}

}  // namespace driftgate::checks::values
