"""One hold, with markup in its text, in every form of the report."""

import json
import re

import jsonschema
import pytest

from harness import objects
from harness.edits import Put
from harness.outage import OPEN_PROXY, POLICY
from harness.reports import SCHEMA, check_schema, in_browser, receiving
from harness.tools import ROOT, run, tool

SETTINGS = objects.config_map("settings", mode="fast")
MARKUP = '<img src=x><b id="x">bold</b> [a](b) | `c`'
VALUE = "plain words " + MARKUP
FILES = ["metrics.prom", "report.html", "report.json", "report.md"]


@pytest.fixture(scope="module")
def held(shared_release):
    release = shared_release
    release.install(POLICY, SETTINGS, release.upgrader())
    release.patch(POLICY, OPEN_PROXY)
    release.patch(SETTINGS, Put("data.mode", VALUE), manager="<i>me</i>")
    release.publish("1.1.0", POLICY, SETTINGS, release.cron_job)
    assert release.driftgate("hold", "--reason", MARKUP + " " + "long" * 40).code == 0
    release.reports = release.folder / "new" / "reports"
    assert release.reconcile("--show-values", "--report-dir", release.reports).code == 0
    return release


def test_the_folder_has_the_four_files_and_no_draft(held):
    assert sorted(path.name for path in held.reports.iterdir()) == FILES


def test_written_stored_verbose_and_unknown_reports_fit_the_schema(held):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    written = check_schema(json.loads((held.reports / "report.json").read_text()))
    assert check_schema(json.loads(held.state["data"]["report.json"])) == written
    assert written["releases"][0]["held"]["withheld"] == ["1.1.0"]
    check_schema(held.plan().report)
    assert check_schema(held.plan("--cronjob", "absent").report)["releases"][0]["verdict"] == "unknown"


def test_of_a_persons_files_only_the_page_has_values_without_verbose(held):
    assert [name for name in FILES if "plain words" in (held.reports / name).read_text()] == ["report.html"]
    assert "plain words" not in held.state["data"]["report.json"]
    assert "plain words" in held.plan("-v", output="markdown").stdout


def test_the_page_reads_well_in_light_and_dark_and_on_a_phone(held, tmp_path):
    page = (held.reports / "report.html").read_text()
    wide, phone = in_browser(page, tmp_path, [(1100, "light"), (340, "dark")], """{
        text: page.body.innerText,
        headings: [...page.querySelectorAll("h1, h2")].map(heading => heading.textContent),
        foreign: page.querySelectorAll("img, script, link, a, #x, [src], [href]").length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        background: getComputedStyle(page.body).backgroundColor.match(/\\d+/g).map(Number),
        cut: [...page.querySelectorAll(".arrow.cut")].map(arrow => arrow.textContent),
        tops: [...page.querySelector(".versions").children].map(column => column.offsetTop)}""")

    assert wide["headings"][:4] == [
        f"HOLD {held.namespace}/app 1.0.0 → 1.1.0", "Next step", "Connections after the upgrade", "Patches"]
    assert {"Versions", "Not checked"} < set(wide["headings"])
    assert len(wide["cut"]) == 1 and "TCP/8888" in wide["cut"][0] and "app=results-proxy" in wide["cut"][0]
    assert VALUE in wide["text"] and "(<i>me</i>)" in wide["text"] and wide["foreign"] == 0
    assert (len(set(wide["tops"])), len(set(phone["tops"]))) == (1, 3)
    assert (wide["overflow"], phone["overflow"]) == (0, 0)
    assert max(phone["background"]) < 50 and min(wide["background"]) > 200


def test_prometheus_takes_the_metrics(held):
    metrics = (held.reports / "metrics.prom").read_text()
    run(tool("promtool"), "check", "metrics", stdin=metrics)
    labels = f'namespace="{held.namespace}",release="app"'
    assert f'driftgate_verdict{{{labels},verdict="hold"}} 1\n' in metrics
    assert f'driftgate_paused{{{labels},by="driftgate"}} 1\n' in metrics


def test_the_alerts_fire_when_they_should_and_use_only_metrics_that_exist(held):
    rules = ROOT / "deploy" / "alerts.yaml"
    run(tool("promtool"), "check", "rules", rules)
    run(tool("promtool"), "test", "rules", ROOT / "tests" / "e2e" / "data" / "alerts_test.yaml")
    used = set(re.findall(r"driftgate_\w+", rules.read_text()))
    assert used <= set(re.findall(r"^driftgate_\w+", (held.reports / "metrics.prom").read_text(), re.MULTILINE))


def test_metrics_are_pushed_by_release_and_a_refusal_is_only_a_warning(held):
    with receiving() as gateway:
        held.reconcile("--pushgateway", gateway.url + "/")
        gateway.status = 400
        refused = held.reconcile("--pushgateway", gateway.url)

    (method, path, body), = gateway.taken
    assert (method, path) == ("PUT", f"/metrics/job/driftgate/namespace/{held.namespace}/release/app")
    assert "driftgate_held_since_timestamp_seconds{" in body
    assert refused.code == 0 and "the Pushgateway at 127.0.0.1 answered 400" in refused.stderr, refused


def test_a_folder_that_cannot_be_made_is_an_error_and_the_report_is_still_printed(held):
    outcome = held.reconcile("--report-dir", held.reports / "report.md" / "inside")

    assert (outcome.code, outcome.verdict) == (1, "hold") and "Check --report-dir" in outcome.stderr, outcome


def test_every_line_of_a_json_log_is_json_even_for_a_mistyped_flag(held):
    for outcome, level in (held.plan("--log-format", "json"), "info"), (held.plan("--log-format=json", '--"'), "error"):
        lines = [json.loads(line) for line in outcome.stderr.splitlines()]
        assert lines[0]["level"] == level and all(set(line) == {"time", "level", "message"} for line in lines)


def test_a_form_that_a_command_lacks_is_refused(held):
    outcome = held.driftgate("keep", "-o", "html")

    assert outcome.code == 1 and "-o html is not for this command. Use one of: text, json" in outcome.stderr
