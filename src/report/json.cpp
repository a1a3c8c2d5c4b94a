#include "report/json.hpp"

#include "report/gate_note.hpp"

namespace driftgate {
namespace {

Json time_or_null(const std::optional<Time>& time) { return time ? Json(format_time(*time)) : Json(); }

Json finding_json(const Finding& finding, bool with_values) {
  Json json = {{"id", finding.id},
               {"rule", to_string(finding.rule)},
               {"action", to_string(finding.action)},
               {"object", finding.object ? as_json(*finding.object) : Json()},
               {"path", finding.path},
               {"summary", finding.summary},
               {"detail", finding.detail},
               {"remedy", join(finding.remedy, "\n")}};
  if (const auto& patch = finding.patch) {
    json["patch"] = {{"manager", text_or_null(patch->manager)}, {"time", time_or_null(patch->time)}};
    if (with_values) json["values"] = {{"shipped", patch->shipped}, {"live", patch->live}, {"after", patch->after}};
  }
  for (const ConnectionChange& change : finding.connections) {
    json["connections"].emplace_back(change.flow)["change"] = to_string(change.kind);
  }
  if (!finding.facts.is_null()) json["facts"] = finding.facts;
  if (!finding.policy_reason.empty()) json["policyReason"] = finding.policy_reason;
  if (finding.acceptance) json["accepted"] = as_json(*finding.acceptance);
  return json;
}

Json gate_json(const Plan& plan, bool carried_out) {
  const auto& upgrader = plan.subject.upgrader;
  return {{"cronJob", upgrader ? Json(upgrader->ref.name) : Json()},
          {"action", to_string(plan.gate.action())},
          {"pausedBy", paused_by_json(upgrader)},
          {"note", join(gate_note(plan, carried_out), " ")}};
}

Json release_json(const Plan& plan, bool carried_out, bool with_values) {
  const Subject& subject = plan.subject;
  const Upgrade& upgrade = subject.upgrade;
  Json json = {{"namespace", subject.namespace_name},
               {"name", subject.name},
               {"revision", subject.revision == 0 ? Json() : Json(subject.revision)},
               {"verdict", to_string(plan.verdict)},
               {"gate", gate_json(plan, carried_out)},
               {"notes", plan.notes},
               {"settings", Json::object()}};
  json["chart"] = {{"name", text_or_null(subject.chart)},
                   {"installed", text_or_null(subject.installed)},
                   {"target", text_or_null(subject.target)}};
  json["upgrade"] = {
      {"helm", text_or_null(upgrade.helm_version)},
      {"values", upgrade.settings.contains("values") ? Json(to_string(upgrade.flags.values_mode)) : Json()},
      {"apply", upgrade.helm_major == 0 ? Json() : Json(to_string(upgrade.apply))}};
  for (const auto& [name, setting] : upgrade.settings) {
    json["settings"][name] = {{"value", setting.value}, {"source", setting.source}};
  }
  for (const char* list : {"findings", "skipped", "errors"}) json[list] = Json::array();
  for (const Finding& finding : plan.findings) json["findings"].push_back(finding_json(finding, with_values));
  for (const Skipped& skipped : plan.skipped)
    json["skipped"].push_back({{"check", skipped.check}, {"cause", skipped.cause}});
  for (const Error& error : plan.errors) json["errors"].push_back({{"cause", error.cause()}, {"cure", error.cure()}});
  return json;
}

void shorten_release(Json& release, size_t most_entries) {
  size_t left_out = 0;
  for (const char* name : {"findings", "skipped", "errors"}) {
    auto& list = release[name].get_ref<Json::array_t&>();
    left_out += list.size() - std::min(list.size(), most_entries);
    list.resize(std::min(list.size(), most_entries));
  }
  for (Json& finding : release["findings"]) finding.erase("connections");
  release["shortened"] = "To fit, connections and " + count_of(left_out, "entry", "entries") +
                         " are left out; `driftgate --plan` shows all.";
}

}  // namespace

Json paused_by_json(const std::optional<Upgrader>& upgrader) {
  if (!upgrader || !upgrader->suspended) return nullptr;
  return upgrader->paused_by() == PausedBy::kDriftgate ? "driftgate" : "other";
}

Json report_json(const Report& report, bool with_values) {
  Json json = {{"apiVersion", "driftgate/v1"},
               {"kind", "Report"},
               {"generatedAt", format_time(report.generated_at)},
               {"releases", Json::array()}};
  for (const Plan& plan : report.releases)
    json["releases"].push_back(release_json(plan, report.carried_out, with_values));
  return json;
}

std::string report_json_within(const Report& report, size_t limit) {
  const Json whole = report_json(report);
  std::string text = to_text(whole);
  for (size_t most_entries = 4096; text.size() > limit && most_entries > 0; most_entries /= 2) {
    Json shorter = whole;
    for (Json& release : shorter["releases"]) shorten_release(release, most_entries);
    text = to_text(shorter);
  }
  return text;
}

}  // namespace driftgate
