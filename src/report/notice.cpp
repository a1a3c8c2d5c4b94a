#include "base/encoding.hpp"
#include "report/json.hpp"
#include "report/wording.hpp"

namespace driftgate::report {
namespace {

constexpr size_t kMostInNotice = 5;
constexpr size_t kLongestNoticeLine = 300;
constexpr size_t kLongestSlackText = 2900;

std::string notice_line(const std::string& text) { return shorten(printable(text), kLongestNoticeLine); }

/// What is told whatever the verdict.
std::optional<Rule::News> news_of(const Notification& notification) {
  if (notification.kind == Notification::Kind::kUnjudged) return Rule::News{"UpgradeUnjudged", "UNJUDGED"};
  return notification.kind == Notification::Kind::kHarmDone ? std::optional(notification.news) : std::nullopt;
}

std::string unjudged_note(const Subject& subject) {
  const bool lacks_guard = !add_guard_command(subject).empty();
  return "Revision " + std::to_string(subject.revision) + " installed " + subject.installed +
         ", which no run had permitted." +
         (lacks_guard ? " The upgrader has no guard; `driftgate status` says how to add it." : "");
}

std::string notice_reason(const Plan& plan, const Notification& notification) {
  if (const auto news = news_of(notification)) return std::string(news->reason);
  if (notification.kind == Notification::Kind::kReminder) {
    return plan.verdict == Verdict::kHold ? "UpgradeStillHeld" : "UpgradeStillUnknown";
  }
  return std::array{"UpgradePermitted", "UpgradeUnknown", "UpgradeHeld"}.at(static_cast<size_t>(plan.verdict));
}

std::string notice_title(const Plan& plan, const Notification& notification) {
  const std::string still = notification.kind == Notification::Kind::kReminder ? "STILL " : "";
  const auto news = news_of(notification);
  return (news ? std::string(news->title) : still + verdict_label(plan.verdict)) + " " +
         release_and_versions(plan.subject);
}

}  // namespace

Json notice_json(const Plan& plan, const Notification& notification, Time now) {
  const Subject& subject = plan.subject;
  Json notice = {{"apiVersion", "driftgate/v1"},
                 {"kind", "Notice"},
                 {"at", format_time(now)},
                 {"reason", notice_reason(plan, notification)},
                 {"namespace", subject.namespace_name},
                 {"name", subject.name},
                 {"chart", chart_json(subject)},
                 {"verdict", to_string(plan.verdict)},
                 {"previousVerdict", notification.previous ? Json(to_string(*notification.previous)) : Json()},
                 {"held", held_json(plan.held, now)},
                 {"findings", Json::array()},
                 {"errors", Json::array()},
                 {"title", notice_line(notice_title(plan, notification))}};
  const bool is_loss = news_of(notification).has_value();
  Strings lines;
  if (notification.kind == Notification::Kind::kUnjudged) lines.push_back(notice_line(unjudged_note(subject)));
  size_t told = 0;
  for (const Finding& finding : plan.findings) {
    const bool is_news = is_loss ? is_listed(finding.id, notification.findings) : finding.blocks();
    if (!is_news || ++told > kMostInNotice) continue;
    notice["findings"].push_back(
        {{"id", finding.id}, {"rule", std::string(finding.rule.name)}, {"summary", notice_line(finding.summary)}});
    if (finding.action == Action::kUnknown) notice["errors"].push_back(notice_line(finding.summary));
    lines.push_back(notice_line(finding.summary) + " [" + finding.id + "].");
  }
  for (const Error& error : plan.errors) {
    if (++told > kMostInNotice) continue;
    notice["errors"].push_back(notice_line(error.cause()));
    lines.push_back("Error: " + notice_line(error.cause()) + ".");
  }
  if (told > kMostInNotice) lines.push_back("And " + std::to_string(told - kMostInNotice) + " more.");
  if (!is_loss) lines.push_back("Auto-upgrade: " + notice_line(join(gate_note(plan, true), " ")));
  if (plan.held && !is_loss) lines.push_back(notice_line(hold_note(*plan.held, now)));
  if (is_loss || plan.verdict != Verdict::kPermit) {
    lines.push_back("What to do: driftgate --plan " + notice_line(typed(subject.words.release_flags)));
  }
  notice["text"] = join(lines, "\n");
  notice["id"] = sha256_hex(to_text(notice)).substr(0, 16);
  return notice;
}

Json slack_message(const Json& notice) {
  const auto section = [](const std::string& text) {
    // Plain text, so that nothing from the cluster can be a link or call @channel.
    return Json{{"type", "section"},
                {"text", {{"type", "plain_text"}, {"text", shorten(text, kLongestSlackText)}, {"emoji", false}}}};
  };
  const std::string title = "driftgate: " + text_at(notice, {"title"});
  const std::string text = text_at(notice, {"text"});
  const std::string escaped =
      replace_all(replace_all(replace_all(title + "\n" + text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  return {{"text", escaped}, {"mrkdwn", false}, {"blocks", Json::array({section(title), section(text)})}};
}

}  // namespace driftgate::report
