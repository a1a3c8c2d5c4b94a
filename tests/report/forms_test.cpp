#include "report/forms.hpp"

#include "report/builders.hpp"
#include "report/json.hpp"
#include "report/picture.hpp"
#include "support/catch.hpp"
#include "support/values.hpp"

namespace driftgate::report {
namespace {

/// With `text` wherever text from the cluster can stand.
Report report_full_of(const std::string& text) {
  Plan plan{.subject = {.namespace_name = text, .name = text, .chart = text, .installed = text, .target = text},
            .verdict = Verdict::kHold,
            .notes = {text},
            .skipped = {{{text, text}, redact::Redactor()}},
            .errors = {{Error(text, text), redact::Redactor()}},
            .held = Held{.withheld = {text}},
            .history = {{.why = text}}};
  plan.subject.settings[text] = {text, text};
  Json flow = {{"text", text}};
  flow["from"]["text"] = flow["to"]["text"] = flow["ports"][0]["port"] = text;
  Json facts;
  facts[text][0][text] = text;
  const Finding finding{.rule = {"a-rule"},
                        .id = "4be1a09c",
                        .object = ObjectRef{"v1", text, text, text},
                        .path = text,
                        .summary = text,
                        .detail = text,
                        .remedy = {{"Label", text, {{Strings{"kubectl", text}}}, text}},
                        .connections = {{.flow = flow}},
                        .facts = facts};
  plan.findings.emplace_back(finding, redact::Redactor());
  return {.releases = {plan}};
}

std::string awkward_text(Dice& dice) {
  return "x" +
         dice.text({"<", ">", "&", "\"", "'", "\\", "`", "```", "|", "\n", "\x1b", "\xff", "</style>", "# ", "é"}, 8) +
         "x";
}

}  // namespace

TEST_CASE("whatever the cluster's text, every form keeps the structure that it has for plain words") {
  const Report plain = report_full_of("x");
  Dice dice(5);
  for (int round = 0; round < 50; ++round) {
    const std::string text = awkward_text(dice);
    CAPTURE(text);
    const Report report = report_full_of(text);
    for (const char c : {'<', '>', '\x1b'}) {
      CHECK(std::ranges::count(report_html(report), c) == std::ranges::count(report_html(plain), c));
    }
    CHECK(split(report_markdown(report, true), '\n').size() == split(report_markdown(plain, true), '\n').size());
    CHECK(split(report_metrics(report, {}), '\n').size() == split(report_metrics(plain, {}), '\n').size());
    CHECK_FALSE(contains_any(text_at(slack_message(notice_json(report.releases[0], {}, {})), {"text"}), {"<", ">"}));
  }
}

TEST_CASE("Markdown escapes markup and links, and outdoes a fence in code") {
  const std::string markdown = report_markdown(report_full_of("- <b> *a* | ``` http://localhost"), false);
  CHECK(contains(markdown, "\n\\- \\<b\\> \\*a\\* \\| \\`\\`\\` http\\://localhost\n"));
  CHECK(contains(markdown, "\n````sh\nkubectl '- <b> *a* | ``` http://localhost'\n````\n"));
}

TEST_CASE("metrics escape their labels, and have no series twice") {
  Report report = report_full_of("a\"b\\");
  const std::string once = report_metrics(report, {});
  CHECK(contains(once, R"(driftgate_errors{namespace="a\"b\\",release="a\"b\\"} 1)"));
  report.releases.push_back(report.releases[0]);
  CHECK(report_metrics(report, {}) == once);
}

TEST_CASE("a notice is small however large the plan, and has no remedy") {
  Plan plan = report_full_of("x").releases[0];
  plan.findings[0].summary = std::string(9000, 's');
  plan.findings.resize(500, plan.findings[0]);
  const std::string notice = to_text(notice_json(plan, {}, {}));
  CHECK(notice.size() < 5000);
  CHECK(contains(notice, "And 496 more."));
  CHECK_FALSE(contains(notice, "kubectl"));
}

TEST_CASE("a stored report fits even where one finding alone is too large") {
  Report report = report_full_of("x");
  report.releases[0].findings[0].detail = std::string(100000, 'd');
  const std::string stored = stored_within(report_json(report), 10000);
  CHECK(stored.size() <= 10000);
  CHECK(contains(stored, "4be1a09c"));
}

TEST_CASE("facts become tables with a column for every key of any row") {
  const auto tables =
      doc::fact_tables(yaml("{keys: [{after: 1, key: a}, {key: b, note: [c, d]}], count: 2, none: []}"));
  REQUIRE(tables.size() == 2);
  CHECK(tables[0].columns == Strings{"key", "after", "note"});
  CHECK(tables[0].rows == std::vector<Strings>{{"a", "1", ""}, {"b", "", "c, d"}});
  CHECK(tables[1].rows == std::vector<Strings>{{"count", "2"}});
}

TEST_CASE("side by side, entries that no version changes are folded, unless their order is the patch") {
  const Json shipped = yaml("[{a: 1}, {b: 2}]");
  CHECK(
      contains(three_versions({.shipped = shipped, .live = yaml("[{a: 1}, {b: 2}, {c: 3}]"), .after = shipped}).html(),
               "<pre><i>2 unchanged entries</i><mark>- c: 3</mark></pre>"));
  CHECK_FALSE(contains(three_versions({.shipped = shipped, .live = yaml("[{b: 2}, {a: 1}]"), .after = shipped}).html(),
                       "unchanged"));
}

TEST_CASE("side by side, only the lines that differ are marked") {
  const std::string html = three_versions({.shipped = "a\nb\n", .live = "a\nb\na\n"}).html();
  CHECK(contains(html, "<pre><span>a</span><span>b</span></pre>"));
  CHECK(contains(html, "<pre><span>a</span><span>b</span><mark>a</mark></pre>"));
  CHECK(contains(html, "<pre><i>absent</i></pre>"));
}

}  // namespace driftgate::report
