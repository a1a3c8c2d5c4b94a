#include "report/status.hpp"

#include "report/json.hpp"

namespace driftgate {
namespace {

const Json& stored_release(const Status& status) {
  const Json::array_t& releases = list_at(status.report, {"releases"});
  return releases.empty() ? at(status.report, {"releases"}) : releases.front();
}

std::optional<std::chrono::seconds> age_of(const Status& status, Time now) {
  const auto made = parse_time(text_at(status.report, {"generatedAt"}));
  return made ? std::optional(now - *made) : std::nullopt;
}

std::string switch_now(const std::optional<Upgrader>& upgrader, Time now) {
  if (!upgrader) return "no upgrader is known";
  if (!upgrader->suspended) return "runs as scheduled";
  if (upgrader->paused_by() == PausedBy::kOther) {
    return "paused by " + (upgrader->other_owner.empty() ? "someone else" : upgrader->other_owner);
  }
  return "paused by driftgate" + (upgrader->paused_at ? " for " + describe_duration(now - *upgrader->paused_at) : "");
}

Strings status_lines(const Status& status, Time now) {
  const Subject& subject = status.subject;
  const auto age = age_of(status, now);
  std::string verdict = to_string(status.verdict());
  for (char& c : verdict) c = static_cast<char>(c - 'a' + 'A');
  Strings lines = {verdict + "  " + subject.namespace_name + "/" + subject.name +
                   (age ? "  (checked " + describe_duration(*age) + " ago)" : "")};
  if (status.error) {
    lines.push_back(status.error->sentence());
  } else if (!age) {
    lines.push_back("No report is stored yet. Make one with: driftgate reconcile " + subject.release_flags);
  }
  if (const auto& hold = status.state.hold) {
    lines.push_back("Held by hand by " + hold->by + ", " + describe_duration(now - hold->at) + " ago: " + hold->reason);
  }
  for (const Json& finding : list_at(stored_release(status), {"findings"})) {
    const bool is_current_hold = status.state.hold && text_at(finding, {"rule"}) == to_string(Rule::kHeldByHand);
    if (text_at(finding, {"action"}) != "hold" || is_current_hold) continue;
    lines.push_back(text_at(finding, {"id"}) + "  " + text_at(finding, {"summary"}));
  }
  for (const Json& error : list_at(stored_release(status), {"errors"}))
    lines.push_back("error     " + text_at(error, {"cause"}));
  for (const Acceptance& acceptance : status.state.acceptances) {
    lines.push_back(acceptance.finding + "  accepted by " + acceptance.signature.by + ": " +
                    acceptance.signature.reason);
  }
  lines.push_back("Auto-upgrade: " + switch_now(subject.upgrader, now) + ".");
  return lines;
}

}  // namespace

Verdict Status::verdict() const {
  const std::string stored = text_at(stored_release(*this), {"verdict"});
  if (state.hold || stored == to_string(Verdict::kHold)) return Verdict::kHold;
  return stored == to_string(Verdict::kPermit) ? Verdict::kPermit : Verdict::kUnknown;
}

std::string status_text(const std::vector<Status>& statuses, Time now) {
  std::string text;
  for (const Status& status : statuses) {
    if (!text.empty()) text += "\n";
    for (const std::string& line : status_lines(status, now)) text += printable(line) + "\n";
  }
  return text;
}

Json status_json(const std::vector<Status>& statuses, Time now) {
  Json json = {{"apiVersion", "driftgate/v1"}, {"kind", "Status"}, {"releases", Json::array()}};
  for (const Status& status : statuses) {
    const auto age = age_of(status, now);
    const Json state = as_json(status.state);
    json["releases"].push_back({{"namespace", status.subject.namespace_name},
                                {"name", status.subject.name},
                                {"verdict", to_string(status.verdict())},
                                {"ageSeconds", age ? Json(age->count()) : Json()},
                                {"pausedBy", paused_by_json(status.subject.upgrader)},
                                {"hold", state["hold"]},
                                {"acceptances", state["acceptances"]},
                                {"error", status.error ? Json(status.error->cause()) : Json()},
                                {"report", status.report}});
  }
  return json;
}

}  // namespace driftgate
