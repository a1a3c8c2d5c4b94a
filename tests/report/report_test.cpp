#include "report/forms.hpp"
#include "report/json.hpp"
#include "support/catch.hpp"

namespace driftgate::report {
namespace {

Report report_of_a_hold() {
  Plan plan{.subject = {.namespace_name = "lab", .name = "web", .installed = "1.0.0", .target = "1.1.0"},
            .verdict = Verdict::kHold};
  plan.subject.helm = {"3.16.4", {3, 16, 4}, {3, 16, 4}};
  plan.subject.upgrade.flags.values_mode = ValuesMode::kReuse;
  plan.subject.upgrader = SwitchState{.ref = {"batch/v1", "CronJob", "lab", "upgrade"}};
  plan.gate.situation = GateDecision::Case::kPause;
  const std::vector<Finding> findings = {{.rule = {"patch-reverted"},
                                          .id = "4be1a09c",
                                          .path = "spec.replicas",
                                          .summary = "What",
                                          .detail = "Who and when.",
                                          .remedy = {{.prose = "A way out"}},
                                          .patch = PatchFacts{.shipped = 1, .live = 5}},
                                         {.action = Action::kWarn, .id = "0badcafe", .summary = "Lesser"}};
  for (const Finding& finding : findings) plan.findings.emplace_back(finding, redact::Redactor());
  return {.releases = {plan}};
}

}  // namespace

TEST_CASE("a hold is told with its finding, its remedy and what happens next") {
  CHECK(report_text(report_of_a_hold(), {}) == R"(HOLD  lab/web 1.0.0 -> 1.1.0  (Helm 3.16, --reuse-values)

4be1a09c  What
          Who and when.
          A way out

Auto-upgrade: would be paused. It resumes by itself when the upgrade no longer does this harm;
to keep it paused beyond that, run `driftgate hold`.
Also: 1 warning (-v shows them).
)");
}

TEST_CASE("verbose text has every finding and its values") {
  const std::string text = report_text(report_of_a_hold(), {.verbose = true});
  for (const char* part : {"Warning: Lesser", "shipped  1", "live     5", "after    (absent)"})
    CHECK(contains(text, part));
}

TEST_CASE("warnings are shown where nothing holds") {
  Report report = report_of_a_hold();
  report.releases[0].verdict = Verdict::kPermit;
  report.releases[0].findings.erase(report.releases[0].findings.begin());
  CHECK(contains(report_text(report, {}), "Warning: Lesser"));
}

TEST_CASE("escape codes come from colour alone, never from the cluster's text") {
  Report report = report_of_a_hold();
  CHECK(report_text(report, {.colour = true}).starts_with("\x1b[1;31mHOLD"));
  Plan& plan = report.releases[0];
  plan.subject.name = plan.findings[0].summary = plan.findings[0].detail = "\x1b[2J";
  plan.findings[0].patch->live = "\x1b[2J";
  plan.errors.emplace_back(Error("\x1b[2J", "\x1b[2J"), redact::Redactor());
  CHECK_FALSE(contains(report_text(report, {.verbose = true}), "\x1b"));
}

TEST_CASE("the JSON report has the fields that scripts rely on") {
  const Json release = report_json(report_of_a_hold()).at("releases").at(0);
  CHECK(text_at(release, {"verdict"}) == "hold");
  CHECK(text_at(release, {"chart", "target"}) == "1.1.0");
  CHECK(text_at(release, {"gate", "action"}) == "pause");
  CHECK(release.at("gate").at("pausedBy").is_null());
  CHECK(text_at(release.at("findings").at(0), {"rule"}) == "patch-reverted");
  CHECK(release.at("errors") == Json::array());
}

TEST_CASE("a report that is too large loses its values first, then its mildest findings, and says so") {
  Report report = report_of_a_hold();
  CHECK(stored_within(report_json(report), 4000) == to_text(report_json(report)));
  auto& findings = report.releases[0].findings;
  findings[0].patch->live = std::string(5000, 'x');
  const auto shortened = [&] {
    const std::string text = stored_within(report_json(report), 4000);
    CHECK(text.size() <= 4000);
    return parse_json(text, "the report").at("releases").at(0);
  };
  CHECK(shortened().at("findings").size() == 2);
  findings.resize(100, findings[1]);
  const Json release = shortened();
  CHECK(text_at(release.at("findings").at(0), {"id"}) == "4be1a09c");
  CHECK(contains(text_at(release, {"shortened"}), "left out"));
}

TEST_CASE("over several releases a hold outranks unknown, and none at all is unknown") {
  CHECK(Report{.releases = {{.verdict = Verdict::kHold}, {.verdict = Verdict::kUnknown}}}.verdict() == Verdict::kHold);
  CHECK(Report{}.verdict() == Verdict::kUnknown);
}

}  // namespace driftgate::report
