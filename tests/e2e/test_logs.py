"""Who reads a run, and what a log, a report file and the state never have."""

import json
import os
import subprocess

import pytest

from harness import objects
from harness.edits import Append, Put, edited
from harness.program import TRUE_DEFAULT, driftgate, program
from harness.servers import dead_port, encode, serving_folder
from harness.tools import TIMEOUT_SECONDS, tool

PATCHED, GIVEN, IN_SECRET, TOKEN = "hand-otter", "db.lantern.example", "sunshine-river", "qwrtzpsdfg"
WEB = edited(objects.deployment("web"), Append(f"{objects.WEB}.env", {"name": "LOGIN", "value": "nobody"}))
LOGIN = objects.secret("login", stringData={"word": IN_SECRET})
ADVICE = ("To get it: export PASSWORD=$(kubectl get secret login -o jsonpath={.data.password} | base64 -d) and pass "
          "--set auth.password=$PASSWORD. See https://docs.example.test/charts/web#upgrading")


def settings(**data):
    return objects.config_map("settings", host="{{ .Values.host }}", **data)


@pytest.fixture(scope="module")
def held(shared_release):
    """The upgrade undoes a password under an innocent name, and adds three alignments of a Secret's data."""
    release = shared_release
    release.env |= TRUE_DEFAULT
    release.create(objects.service_account("default"))
    release.install(WEB, LOGIN, settings(), release.upgrader(), values={"host": "old.example"})
    release.patch(WEB, Put(f"{objects.WEB}.env[name=LOGIN].value", PATCHED))
    release.publish("1.1.0", edited(WEB, Put(f"{objects.WEB}.image", "registry.example/web:1.1")), LOGIN,
                    settings(**{user: encode(f"{user}:{IN_SECRET}".encode()) for user in ("me", "you", "user")}),
                    release.cron_job, values={"host": "old.example"})
    return release


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def upgrade(release, *flags):
    line = release.line("--set", f"host={GIVEN}")
    return driftgate("upgrade", "--helm", tool("helm3"), *line, *flags, env=release.env)


def test_the_documented_ci_step_publishes_no_value_and_says_once_how_to_see_them(held, tmp_path):
    outcome = upgrade(held, "--report-dir", tmp_path, "-v", "--diff")

    files = files_in(tmp_path)
    assert outcome.code == 2 and "registry.example/web:1.1" in outcome.stderr, outcome
    assert "run this again with `--accept " in outcome.stderr and "VALUE" not in outcome.stderr, outcome
    assert PATCHED not in files.pop("metrics.prom")
    for text in outcome.output, *files.values():
        assert PATCHED not in text and GIVEN not in text and text.count("--show-values") == 1, text


def test_reconcile_and_drift_publish_no_value_and_the_state_never_has_one(held, tmp_path):
    for command in "reconcile", "drift":
        outcome = held.driftgate(command, "-v", "--report-dir", tmp_path)
        assert "LOGIN" in outcome.stdout and PATCHED not in outcome.output + str(files_in(tmp_path)), outcome
        assert "--show-values" in files_in(tmp_path)["report.html"]

        assert PATCHED in held.driftgate(command, "-v", "--report-dir", tmp_path, "--show-values").stdout
        assert PATCHED in files_in(tmp_path)["report.html"]
    assert PATCHED not in json.dumps(held.state) + held.driftgate("status", "-o", "html", "--show-values").output


def test_a_person_sees_their_values_in_the_diff_but_no_secret_inside_base64(held):
    outcome = upgrade(held, "--show-values", "--diff")

    assert PATCHED in outcome.stderr and f"+  host: {GIVEN}" in outcome.stderr, outcome
    assert f"--set host={GIVEN}" in outcome.stderr.replace("'", "") and "--show-values" not in outcome.output, outcome
    for user in "me", "you", "user":
        assert f'+  {user}: "(redacted)"' in outcome.stderr, outcome


def test_the_arguments_of_a_post_renderer_are_free_text(held):
    renderer = held.write("fail", '#!/bin/sh\necho "cannot use $*" >&2; exit 1\n')
    renderer.chmod(0o755)
    flags = ["--post-renderer", renderer, *(f"--post-renderer-args={word}" for word in ("lagoon", "--token", TOKEN))]
    log, person = upgrade(held, *flags).output, upgrade(held, *flags, "--show-values").output

    assert "cannot use (redacted) --token (redacted)" in log and "lagoon" not in log, log
    assert "cannot use lagoon --token (redacted)" in person and TOKEN not in log + person, person


@pytest.mark.parametrize("stream, env, is_shown", [("stdin", {}, True), ("stderr", {}, True),
                                                   ("stderr", {"CI": "true"}, False)])
def test_any_terminal_makes_a_run_a_persons_but_not_in_ci(held, stream, env, is_shown):
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    done = subprocess.run([program(), "--plan", "-n", held.namespace, "-v"], stdout=subprocess.PIPE, text=True,
                          env=held.env | env, timeout=TIMEOUT_SECONDS, **streams)
    os.close(ours)
    os.close(theirs)

    assert (done.returncode, PATCHED in done.stdout, "--show-values" in done.stdout) == (2, is_shown, not is_shown)


def test_a_token_in_the_path_of_a_repository_that_works_reaches_no_log_report_or_state(release, tmp_path):
    release.env |= TRUE_DEFAULT | {"DRIFTGATE_DEBUG": "1"}
    (release.folder / TOKEN).symlink_to(release.repository.folder)
    release.install(settings(), release.upgrader(), values={"host": "a"})
    release.patch(settings(), Put("data.host", "b"))
    release.publish("1.1.0", settings(), release.cron_job, values={"host": "a"})
    with serving_folder(release.folder) as server:
        url = f"{server}/{TOKEN}"
        outcomes = [release.reconcile("--repo", url, "--report-dir", tmp_path / "reports"),
                    release.plan("--repo", url), release.plan_line("--repo", url, chart=release.chart)]
        assert release.plan("--repo", url, "--show-values")["settings"]["repo"]["value"] == url

    assert [outcome.verdict for outcome in outcomes] == ["hold"] * 3
    assert outcomes[0]["held"]["withheld"] == ["1.1.0"]
    everything = str([[outcome.output for outcome in outcomes], files_in(tmp_path / "reports"), release.state])
    assert TOKEN not in everything and f"{server}/(redacted)" in everything


def test_status_hides_the_token_in_a_url_that_an_earlier_version_stored(release):
    release.install(settings(), release.upgrader(), values={"host": "a"})
    release.reconcile()
    report = json.loads(release.state["data"]["report.json"])
    report["releases"][0]["settings"]["repo"]["value"] = f"https://charts.example.com/{TOKEN}"
    release.patch(release.state, Put('data["report.json"]', json.dumps(report)))

    shown = release.driftgate("status", "-o", "json").output
    assert TOKEN not in shown and "example.com/(redacted)" in shown, shown


def test_a_token_in_a_url_that_fails_reaches_no_log_or_state(release):
    release.env |= TRUE_DEFAULT | {"DRIFTGATE_DEBUG": "1"}
    release.install(settings(), release.upgrader(), values={"host": "a"})
    chart = release.publish("1.1.0", settings(), release.cron_job, values={"host": "a"})
    with dead_port() as port, serving_folder(release.folder, redirects={
            "/index.yaml": f"http://127.0.0.1:{port}/{TOKEN}/index.yaml"}) as redirecting:
        dead = f"127.0.0.1:{port}"
        urls = [f"http://{dead}/{TOKEN}", f"http://{dead}/#{TOKEN}", f"http://{TOKEN}.localhost:{port}",
                f"oci://{dead}/{TOKEN}", f"git+http://{dead}/{TOKEN}/charts.git", f"{dead}/{TOKEN}", redirecting]
        outcomes = [release.reconcile("--repo", url) for url in urls]
        outcomes += [release.plan_line("--repo", redirecting, chart=release.chart),
                     release.plan_line(chart=f"oci://{dead}/{TOKEN}/app"),
                     release.plan_line(chart=f"{dead}/{TOKEN}/app"),
                     release.plan_line("--repo", f"{dead}/{TOKEN}", chart=release.chart),
                     release.plan_line("-f", f"http://{dead}/{TOKEN}/values.yaml")]
        others = [driftgate("chart", "check", chart, "--repo", urls[0], env=release.env),
                  release.driftgate("adopt", "--repo", urls[0]), release.driftgate("keep", "--repo", urls[0])]

    assert all(outcome.why_unknown() for outcome in outcomes)
    for outcome in outcomes + others:
        assert outcome.code == 1 and TOKEN not in outcome.output, outcome
    assert TOKEN not in str([release.state, release.live(release.cron_job, "metadata"),
                             release.api.list("v1", "Event", release.namespace)])


@pytest.mark.parametrize("form", ["http://{dead}/my charts/{token}", "http://{dead}/<a>/{token}/",
                                  "http://me:a {token}@{dead}/x", "oci://{dead}/a b/{token}"])
def test_a_token_behind_a_space_or_a_bracket_in_a_url_reaches_no_log_or_state(release, form):
    release.env |= TRUE_DEFAULT | {"DRIFTGATE_DEBUG": "1"}
    release.install(settings(), release.upgrader(), values={"host": "a"})
    chart = release.publish("1.1.0", settings(), release.cron_job, values={"host": "a"})
    with dead_port() as port:
        url = form.format(dead=f"127.0.0.1:{port}", token=TOKEN)
        outcomes = [release.reconcile("--repo", url), release.plan_line("--repo", url, chart=release.chart),
                    release.plan_line(chart=f"{url}/app.tgz"), release.plan_line("-f", url),
                    driftgate("chart", "check", chart, "--repo", url, env=release.env)]

    for outcome in outcomes:
        assert outcome.code == 1 and TOKEN not in outcome.output, outcome
    assert TOKEN not in str([release.state, release.live(release.cron_job, "metadata")])


def test_a_repository_with_a_space_in_its_url_is_used(release):
    release.install(settings(), release.upgrader(), values={"host": "a"})
    release.publish("1.1.0", settings(), release.cron_job, values={"host": "a"})
    (release.folder / "my charts").symlink_to(release.repository.folder)

    with serving_folder(release.folder) as url:
        plans = [release.plan("--repo", f"{url}/my charts"),
                 release.plan_line("--repo", f"{url}/my charts", "--reuse-values", chart=release.chart)]

    assert [(plan.verdict, plan["chart"]["target"]) for plan in plans] == [("permit", "1.1.0")] * 2, plans


def test_our_advice_and_a_charts_advice_stay_whole_in_a_log(release):
    release.env |= TRUE_DEFAULT
    values = {"host": "a", "auth": {"passwordKey": "password"}}
    release.install(settings(), values=values)
    unknown_repository = release.driftgate("--plan", "--release", release.name, "-v")
    release.publish("1.1.0", f"{{{{ fail {json.dumps(ADVICE)} }}}}", values=values)

    assert "no repository is known; pass --repo" in unknown_repository.stdout, unknown_repository
    assert ADVICE in release.plan().finding("upgrade-fails")["summary"]
