#include "checks/values/check.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"

namespace driftgate {
namespace {

constexpr size_t kMostStaleKeysInText = 6;
constexpr size_t kLongestDefault = 80;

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
std::string fields_of(const Context& context, const RenderEffect& effect, size_t most, Finding& finding) {
  const auto quoted = [&](const std::string& field) {
    return finding.quote(context.redactor.by_origin(field, Reader::kPerson),
                         context.redactor.by_origin(field, Reader::kAnyone));
  };
  return join_some(mapped(effect.fields, quoted), most);
}

std::string effect_text(const Context& context, const RenderEffect& effect, Finding& finding) {
  const std::string name = context.scenario.name_of(effect.object);
  if (effect.kind == RenderEffect::Kind::kDiffers)
    return name + " differs in " + fields_of(context, effect, 3, finding);
  return name + (effect.kind == RenderEffect::Kind::kMissing ? " is missing" : " is kept though it would go");
}

std::string effects_sentence(const Context& context, const ValuesFacts& values, Finding& finding) {
  if (!values.fresh_refusal.empty())
    return "With the new defaults the chart does not render: " +
           finding.quote_error(values.fresh_refusal, context.redactor);
  if (context.scenario.render_refusal) return "The chart does not render without them.";
  if (!values.effects) {
    const Remedy look = way("", plan_command(context.scenario, {"--to", context.scenario.subject.installed}));
    const auto shown_to = [&](Reader reader) {
      return remedy_lines({redacted(look, context.redactor, reader)}).front();
    };
    return "To see the effect: " + finding.quote(shown_to(Reader::kPerson), shown_to(Reader::kAnyone));
  }
  if (values.effects->empty()) return "No object would differ.";
  Strings texts;
  for (const RenderEffect& effect : *values.effects) texts.push_back(effect_text(context, effect, finding));
  return "As a result, " + join_some(texts, 6) + ".";
}

Json stale_facts(const Context& context, const ValuesFacts& values, Finding& finding) {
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
        {{"object", context.scenario.name_of(effect.object)},
         {"effect", std::array{"missing", "lingers", "differs"}.at(static_cast<size_t>(effect.kind))},
         {"fields", fields_of(context, effect, 10, finding)}});
  }
  return facts;
}

}  // namespace

void judge_stale_values(const Context& context, const ValuesFacts& values, Outcome& outcome) {
  if (values.stale.empty()) return;
  Strings keys;
  Strings texts;
  for (const StaleDefault& stale : values.stale) {
    keys.push_back(stale.key);
    texts.push_back(stale_text(stale));
  }
  Finding finding = target_finding(context.scenario, kValuesStale, std::nullopt, "", join(keys, " "));
  finding.summary = "--reuse-values hides " + count_of(keys.size(), "default") + " of " +
                    context.scenario.subject.target + ": " + join_some(keys, 3);
  const auto frozen = static_cast<size_t>(std::ranges::count_if(values.stale, &StaleDefault::frozen_earlier));
  finding.detail = "Hidden: " + join_some(texts, kMostStaleKeysInText) + ". " +
                   (frozen == 0 ? "" : "Earlier upgrades froze " + std::to_string(frozen) + " of them. ") +
                   effects_sentence(context, values, finding);
  finding.facts = stale_facts(context, values, finding);

  if (values.fresh_refusal.empty()) {
    Commands upgrade = upgrade_command(context.scenario, with_new_defaults);
    for (Invocation& run : upgrade) {
      // Where both modes render the same, the prediction is the same too.
      if (run.upgrade && values.effects && values.effects->empty()) run.upgrade->values_mode = ValuesMode::kReuse;
    }
    finding.remedy = {way("Use new defaults", upgrade),
                      way("For good", std::string("have the upgrader pass ") + kFreshFlag + ", which keeps overrides")};
  } else {
    finding.remedy = {way("Fix it", std::string("set the values that the chart asks for, then use ") + kFreshFlag)};
  }
  outcome.findings.push_back(std::move(finding));
  if (values.fresh) outcome.proposals.push_back(*values.fresh);
}

}  // namespace driftgate
