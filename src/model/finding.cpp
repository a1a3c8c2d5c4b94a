#include "model/finding.hpp"

#include "base/encoding.hpp"

namespace driftgate::inline model {

template <typename Words>
Finding redacted(const BasicFinding<Words>& raw, const redact::Redactor& redactor, redact::Reader reader) {
  const auto show = [&](const Text& text) { return text.shown(redactor, reader); };
  const auto show_remedy = [&](const BasicRemedy<Words>& way) {
    return redacted(
        Remedy{show(way.label), show(way.prose), way.commands, show(way.aside), show(way.promise), way.must_lift},
        redactor, reader);
  };
  Finding finding{.rule = raw.rule,
                  .action = raw.action,
                  .id = raw.id,
                  .object = raw.object,
                  .path = show(raw.path),
                  .summary = show(raw.summary),
                  .detail = show(raw.detail),
                  .remedy = mapped(raw.remedy, show_remedy),
                  .patch = raw.patch,
                  .connections = raw.connections,
                  .keep = raw.keep,
                  .facts = shown_json(raw.facts, redactor, reader),
                  .cause = show(raw.cause),
                  .policy_reason = raw.policy_reason,
                  .acceptance = raw.acceptance,
                  .is_keyed = raw.is_keyed};
  for (std::string& obstacle : finding.keep.obstacles) obstacle = redactor.without_secrets(obstacle);
  for (ConnectionChange& change : finding.connections) change.flow = redactor.without_secrets_in(change.flow, true);
  if (auto& patch = finding.patch) {
    for (Json* value : {&patch->shipped, &patch->live, &patch->after})
      *value = redactor.without_secrets_in(reader == redact::Reader::kPerson ? *value
                                                                             : patch->position.typed_part_of(*value));
  }
  return finding;
}
template Finding redacted(const Draft&, const redact::Redactor&, redact::Reader);
template Finding redacted(const Finding&, const redact::Redactor&, redact::Reader);

const Strings& action_names() {
  static const Strings names = {"hold", "unknown", "warn", "info"};
  return names;
}

std::string to_string(Action action) { return action_names()[static_cast<size_t>(action)]; }

std::string to_string(ConnectionChange::Kind kind) {
  return std::array{"cut", "opened", "kept-open", "kept-closed"}.at(static_cast<size_t>(kind));
}

Draft make_finding(const Rule& rule, const std::optional<ObjectRef>& object, const Text& path,
                   const std::string& content) {
  const std::string identity =
      join({std::string(rule.name), object ? object->identity() : "", path.raw(), content}, "\n");
  return {.rule = rule, .action = rule.action, .id = sha256_hex(identity).substr(0, 8), .object = object, .path = path};
}

}  // namespace driftgate::inline model
