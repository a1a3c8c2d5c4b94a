#include <algorithm>

#include "judge/preflight.hpp"
#include "judge/wording.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostStaleKeysInText = 6;
constexpr size_t kLongestDefault = 80;
constexpr const char* kFreshFlag = "--reset-then-reuse-values";

std::string default_text(const Json& value) { return value.is_null() ? "" : shorten(to_text(value), kLongestDefault); }

std::string stale_kind(const StaleDefault& stale) {
  return std::array{"changed", "new", "removed"}.at(static_cast<size_t>(stale.kind));
}

/// "image.tag (changed, stays "1.0", default "1.1")"
std::string stale_text(const StaleDefault& stale) {
  Strings parts = {stale_kind(stale)};
  if (!stale.kept.is_null()) parts.push_back("stays " + default_text(stale.kept));
  if (!stale.fresh.is_null()) parts.push_back("default " + default_text(stale.fresh));
  return stale.key + " (" + join(parts, ", ") + ")";
}

/// A template may use one of the operator's values as a key.
std::string fields_of(const Snapshot& snapshot, const RenderEffect& effect, size_t most) {
  Strings fields;
  for (const std::string& field : effect.fields) fields.push_back(snapshot.redactor.scrub(field));
  return join_some(fields, most);
}

std::string effect_text(const Snapshot& snapshot, const RenderEffect& effect) {
  const std::string name = name_of(snapshot, effect.object);
  if (effect.kind == RenderEffect::Kind::kDiffers) return name + " differs in " + fields_of(snapshot, effect, 3);
  return name + (effect.kind == RenderEffect::Kind::kMissing ? " is missing" : " is kept though it would go");
}

Commands render_installed_command(const Snapshot& snapshot) {
  return plan_command(snapshot, {"--to", snapshot.subject.installed});
}

std::string effects_sentence(const Snapshot& snapshot) {
  const ValuesFacts& values = snapshot.chart_facts.values;
  if (!values.fresh_refusal.empty()) return "With the new defaults the chart does not render: " + values.fresh_refusal;
  if (snapshot.render_refusal) return "The chart does not render without them.";
  if (!values.effects) return "To see the effect: " + typed(render_installed_command(snapshot));
  if (values.effects->empty()) return "No object would differ.";
  Strings texts;
  for (const RenderEffect& effect : *values.effects) texts.push_back(effect_text(snapshot, effect));
  return "As a result, " + join_some(texts, 6) + ".";
}

Json stale_facts(const Snapshot& snapshot) {
  const ValuesFacts& values = snapshot.chart_facts.values;
  Json facts = {{"defaults", Json::array()}, {"objects", Json::array()}};
  for (const StaleDefault& stale : values.stale) {
    facts["defaults"].push_back({{"key", stale.key},
                                 {"change", stale_kind(stale)},
                                 {"kept", text_or_null(default_text(stale.kept))},
                                 {"default", text_or_null(default_text(stale.fresh))},
                                 {"frozenEarlier", stale.frozen_earlier}});
  }
  for (const RenderEffect& effect : values.effects.value_or(std::vector<RenderEffect>())) {
    facts["objects"].push_back(
        {{"object", name_of(snapshot, effect.object)},
         {"effect", std::array{"missing", "lingers", "differs"}.at(static_cast<size_t>(effect.kind))},
         {"fields", fields_of(snapshot, effect, 10)}});
  }
  return facts;
}

/// Adds the connections in which reused and new defaults differ. It holds for those that live and new defaults agree
/// on.
void add_stale_connections(const Snapshot& snapshot, const Networks& networks, const netpol::Network& fresh,
                           Finding& finding) {
  using Kind = ConnectionChange::Kind;
  const auto add = [&](Kind kind, const netpol::Flows& flows, const std::string& lead) {
    const auto changes = connection_changes(kind, flows, networks.after, snapshot);
    finding.connections.insert(finding.connections.end(), changes.begin(), changes.end());
    return changes.empty() ? "" : lead + list_connections(changes, kind);
  };
  const auto& [live, after] = networks;
  Strings harm = {
      add(Kind::kCut, netpol::lost_between(live, after, netpol::intents_between(live, fresh)), "cut  "),
      add(Kind::kOpened, netpol::lost_between(after, live, netpol::intents_between(fresh, live)), "open  ")};
  std::erase(harm, "");
  if (!harm.empty()) {
    finding.action = Action::kHold;
    finding.summary = "Old defaults under --reuse-values would " + join(harm, " and ");
  }
  for (const std::string& sentence :
       {add(Kind::kKeptClosed, netpol::lost_between(fresh, after, netpol::intents_between(live, after)),
            " New defaults would allow "),
        add(Kind::kKeptOpen, netpol::lost_between(after, fresh, netpol::intents_between(after, live)),
            " New defaults would refuse ")}) {
    if (!sentence.empty()) finding.detail += sentence + ".";
  }
}

/// Tells each hold that the same upgrade with new defaults would not have.
void amend_remedies(const Snapshot& snapshot, const std::optional<Networks>& networks, const Policy& policy,
                    Findings& findings) {
  const Snapshot& fresh = *snapshot.chart_facts.values.with_new_defaults;
  Findings remaining;
  judge_failures(fresh, remaining);
  judge_patches(fresh, policy_patches(fresh, networks), remaining);
  if (networks) {
    judge_isolation(fresh, *networks, remaining);
    judge_required_flows(fresh, *networks, policy, remaining);
  }
  judge_preflight(fresh, remaining);

  for (Finding& finding : findings) {
    // A render that fails has a remedy of its own.
    const bool is_flow = finding.rule == Rule::kFlowRequired && networks;
    if (finding.action != Action::kHold || (!finding.object && !is_flow)) continue;
    const bool remains = std::ranges::any_of(remaining, [&](const Finding& other) {
      if (other.action != Action::kHold) return false;
      if (is_flow) return other.id == finding.id;
      return other.object && other.object->identity() == finding.object->identity() &&
             (other.rule != finding.rule || other.path == finding.path);
    });
    if (remains) continue;
    finding.remedy.insert(
        finding.remedy.begin(),
        {way("Use new defaults", snapshot.subject.target + " has the fix, but --reuse-values hides it:"),
         way("", upgrade_command(snapshot, {kFreshFlag}))});
  }
}

/// With no newer version nothing was rendered, yet the fix may be among the defaults that an earlier upgrade froze.
void point_to_frozen_defaults(const Snapshot& snapshot, Findings& findings) {
  for (Finding& finding : findings) {
    if (finding.action != Action::kHold ||
        (finding.rule != Rule::kPatchReverted && finding.rule != Rule::kPatchConflicts))
      continue;
    finding.remedy.push_back(way("Look for a fix", "--reuse-values hides defaults of " + snapshot.subject.installed +
                                                       "; this shows whether they have it:"));
    finding.remedy.push_back(way("", render_installed_command(snapshot)));
  }
}

}  // namespace

void judge_stale_values(const Snapshot& snapshot, const std::optional<Networks>& networks, const Policy& policy,
                        Findings& findings) {
  const ValuesFacts& values = snapshot.chart_facts.values;
  if (values.stale.empty()) return;
  Strings keys;
  Strings texts;
  for (const StaleDefault& stale : values.stale) {
    keys.push_back(stale.key);
    texts.push_back(stale_text(stale));
  }
  Finding finding = target_finding(snapshot, Rule::kValuesStale, std::nullopt, "", join(keys, " "));
  finding.summary = "--reuse-values hides " + count_of(keys.size(), "default") + " of " + snapshot.subject.target +
                    ": " + join_some(keys, 3);
  const auto frozen = static_cast<size_t>(std::ranges::count_if(values.stale, &StaleDefault::frozen_earlier));
  finding.detail = "Hidden: " + join_some(texts, kMostStaleKeysInText) + ". " +
                   (frozen == 0 ? "" : "Earlier upgrades froze " + std::to_string(frozen) + " of them. ") +
                   effects_sentence(snapshot);
  finding.facts = stale_facts(snapshot);

  if (const auto& fresh = values.with_new_defaults) {
    std::optional<Networks> fresh_networks;
    if (networks && fresh->surroundings) {
      fresh_networks = Networks{network_of(*fresh, live_version), network_of(*fresh, after_version)};
      if (snapshot.rendered) add_stale_connections(snapshot, *networks, fresh_networks->after, finding);
    }
    amend_remedies(snapshot, fresh_networks, policy, findings);
  } else if (!values.effects && values.fresh_refusal.empty() && !snapshot.render_refusal) {
    point_to_frozen_defaults(snapshot, findings);
  }
  if (values.fresh_refusal.empty()) {
    finding.remedy = {way("Use new defaults", upgrade_command(snapshot, {kFreshFlag})),
                      way("For good", std::string("have the upgrader pass ") + kFreshFlag + ", which keeps overrides")};
  } else {
    finding.remedy = {way("Fix it", std::string("set the values that the chart asks for, then use ") + kFreshFlag)};
  }
  if (finding.action == Action::kHold) finding.remedy.push_back(way("Let it go", accept_command(snapshot, finding)));
  findings.push_back(std::move(finding));
}

}  // namespace driftgate
