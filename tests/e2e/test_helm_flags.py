"""Each flag of `helm upgrade` is applied, harmless, or unknown by name. The real Helm says which flags there are."""

import re
import shlex

import pytest

from harness import objects
from harness.edits import Put
from harness.release import UPGRADE
from harness.tools import run, tool

pytestmark = pytest.mark.both_helms

COMMAND = "spec.jobTemplate.spec.template.spec.containers[name=run].command"
UNKNOWN = {"--kubeconfig", "--kube-context", "--kube-apiserver", "--post-renderer"}
NO_UPGRADE = {"--help", "--dry-run"}
# Each has a test of what it changes: below, or among those of values, failures, rights and repositories.
APPLIED = """--reuse-values --reset-values --reset-then-reuse-values --values --set --set-string --set-json --set-file
    --set-literal --server-side --force --force-conflicts --force-replace --take-ownership --atomic --no-hooks
    --rollback-on-failure --skip-schema-validation --disable-openapi-validation --enable-dns --install --verify
    --history-max --namespace --repo --version --devel --username --password --pass-credentials --ca-file --cert-file
    --key-file --insecure-skip-tls-verify --plain-http --kube-token --kube-as-user --kube-as-group
    --hide-secret""".split()
VALUES = {"--timeout": "1m", "--output": "json", "--labels": "a=b", "--burst-limit": "200", "--qps": "99.5",
          "--color": "never", "--colour": "never", "--kube-ca-file": "", "--kube-tls-server-name": ""}


def flags_in_help(release):
    """Each name, and whether the next word is its value."""
    text = run(tool(f"helm{release.helm}"), "upgrade", "--help", env=release.env).stdout
    return {name: bool(kind) and "[=" not in kind
            for name, kind in re.findall(r"^ +(?:-\w, )?(--[\w-]+)( \S+)?  ", text, re.MULTILINE)}


def plan_with(release, flags):
    release.patch(release.cron_job, Put(COMMAND, ["/bin/sh", "-c", f"{UPGRADE} {shlex.join(flags)}"]), manager="helm")
    return release.plan()


@pytest.fixture
def app(release, each_helm):
    """The upgrader is not in the chart, so that its line can be changed freely."""
    release.install(objects.config_map("settings"))
    release.publish("1.1.0", objects.config_map("settings", mode="slow"))
    release.create(release.upgrader())
    return release


def test_no_flag_in_the_help_is_refused_or_silently_ignored(app):
    flags = flags_in_help(app)
    assert len(flags) > 55 and UNKNOWN < set(flags)
    for name in UNKNOWN:
        assert name in plan_with(app, [name, "x"]).why_unknown()
    for name in NO_UPGRADE:
        assert "no `helm upgrade` line" in plan_with(app, [name]).why_unknown()

    harmless = ["-v", "0"]
    for name in sorted(set(flags) - UNKNOWN - NO_UPGRADE - set(APPLIED)):
        harmless += [name, VALUES.get(name, str(app.folder / name))] if flags[name] else [name]
    plan = plan_with(app, harmless)

    assert (plan.verdict, [change["change"] for change in plan["changes"]]) == ("permit", ["update"]), plan
    app.upgrade(*(word for word in harmless if word != "--kube-insecure-skip-tls-verify"))
    assert app.live(objects.config_map("settings"), "data") == {"mode": "slow"}


LINES = ["--rollback-on-failure", "--force-replace --server-side=false", "--recreate-pods", "--take-ownership",
         "--wait=legacy", "--timeout 300", "--resue-values", "--atomic=yes", "--server-side", "--hide-secret",
         "--hide-notes --skip-schema-validation", "-l owner=me", "--verify", "extra", "--atomic --force=false",
         """--set-json '{"a": 1}'"""]


def test_a_line_fails_exactly_where_this_helm_refuses_it(app):
    foretold = {line: bool(plan_with(app, shlex.split(line)).findings("upgrade-fails")) for line in LINES}

    assert foretold == {line: app.upgrade(*shlex.split(line), check=False).returncode != 0 for line in LINES}
    assert set(foretold.values()) == {True, False}


def test_values_have_helms_types_and_text_stays_off_its_command_line(release, each_helm):
    shown = "{{ range list .Values.password .Values.ratio .Values.long (first .Values.pins) .Values.global.code }}" \
            "{{ kindOf . }} {{ . }}, {{ end }}{{ .Values.note }} {{ getHostByName `localhost` | empty }}"
    files = {"values.schema.json": '{"properties": {"password": {"type": "integer"}}}',
             "charts/sub/Chart.yaml": {"apiVersion": "v2", "name": "sub", "version": "1.0.0"},
             "charts/sub/templates/a.yaml": objects.config_map("sub", code="{{ .Values.global.code }}")}
    flags = ["--set", "password=73194628,long=7319462873194628123,pins={73194629,b},global.code=73194620",
             "--set-json", "ratio=73194621", "--set-file", f"note={release.write('note', 'canary')}", "--enable-dns"]
    release.install(objects.config_map("types", shown=shown), files=files, flags=flags)
    release.publish("1.1.0", objects.config_map("types", shown=shown), files=files)
    recorder = release.write("helm", f"""\
        #!/bin/sh
        echo "$@" >> {release.folder}/arguments
        exec {tool(f"helm{each_helm}")} "$@"
        """)
    recorder.chmod(0o755)

    plan = release.plan("--reset-values", *flags, "--helm", recorder)

    assert "int64 73194628, float64" in release.live(objects.config_map("types"), "data.shown")
    assert (plan.verdict, plan["chart"]["target"], plan["changes"]) == ("permit", "1.1.0", []), plan
    assert "canary" not in (release.folder / "arguments").read_text()
