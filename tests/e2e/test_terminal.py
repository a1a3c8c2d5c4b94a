"""What the operator reads."""

import contextlib
import os
import re
import subprocess

import pytest

from harness import objects
from harness.edits import Put
from harness.outage import OPEN_PROXY, POLICY
from harness.program import program
from harness.tools import TIMEOUT_SECONDS

ESCAPE = "\x1b["
SETTINGS = objects.config_map("settings", mode="as-shipped")


@pytest.fixture(scope="module")
def release(shared_release):
    shared_release.install(POLICY, SETTINGS, shared_release.upgrader())
    shared_release.patch(POLICY, OPEN_PROXY)
    shared_release.patch(SETTINGS, Put("data.mode", "as-patched"), Put("metadata.labels.harmless", "yes"))
    shared_release.publish("1.1.0", POLICY, objects.config_map("settings", mode="as-upgraded"), shared_release.cron_job)
    return shared_release


def on_a_terminal(release, *flags, **env):
    """What a plan prints when its standard output is a pseudo-terminal."""
    ours, theirs = os.openpty()
    with subprocess.Popen([program(), "--plan", "-n", release.namespace, *flags], stdin=subprocess.DEVNULL,
                          stdout=theirs, stderr=subprocess.DEVNULL, env={**release.env, "TERM": "xterm", **env}) as run:
        os.close(theirs)
        printed = b""
        with contextlib.suppress(OSError):  # Linux reports the far end's closing as EIO.
            while chunk := os.read(ours, 65536):
                printed += chunk
        os.close(ours)
        assert run.wait(TIMEOUT_SECONDS) == 2
    return printed.decode()


def test_a_hold_leads_with_the_verdict_and_names_every_way_out(release):
    text = release.driftgate("--plan")

    assert text.code == 2
    assert re.match(rf"HOLD +throwaway +{release.namespace}/app 1\.0\.0 -> 1\.1\.0 +\(Helm 3\.\d+.*, --reuse-values\)",
                    text.stdout), text
    for words in ("TCP/8888", "app=results-proxy", "kubectl-patch", "would be paused", "driftgate hold"):
        assert words in text.stdout
    ids = " ".join(finding["id"] for finding in release.plan().findings("patch-reverted"))
    assert f"driftgate accept {ids} -n {release.namespace}" in text.stdout


def test_no_remedy_edits_an_object_that_the_chart_owns(release):
    remedies = [finding["remedy"] for finding in release.plan()["findings"] if finding["action"] == "hold"]

    assert len(remedies) == 2
    for remedy in remedies:
        assert "driftgate accept" in remedy and not re.search("kubectl (patch|edit|set|scale|delete)", remedy)


def test_verbose_adds_the_three_values_and_the_patches_that_survive(release):
    assert "harmless" not in release.driftgate("--plan").stdout

    verbose = release.driftgate("--plan", "-v").stdout

    for words in ("harmless", "as-shipped", "as-patched", "as-upgraded"):
        assert words in verbose


def test_a_pipe_gets_no_colour(release):
    text = release.driftgate("--plan", env={"TERM": "xterm"})

    assert "HOLD" in text.stdout and ESCAPE not in text.output


def test_a_terminal_gets_colour(release):
    assert ESCAPE in on_a_terminal(release)


@pytest.mark.parametrize("flags, env", [([], {"NO_COLOR": "1"}), (["-o", "json"], {})], ids=["NO_COLOR", "JSON"])
def test_a_terminal_gets_no_colour_where_it_is_unwanted(release, flags, env):
    printed = on_a_terminal(release, *flags, **env)

    assert "hold" in printed.lower() and ESCAPE not in printed


def test_help_has_examples_and_version_has_a_number(release):
    usage, version = release.driftgate("--help"), release.driftgate("--version")

    assert usage.code == 0 and "driftgate --plan -n" in usage.stdout and "reconcile" in usage.stdout
    assert version.code == 0 and re.search(r"\d+\.\d+\.\d+", version.stdout)


def test_a_mistyped_flag_exits_with_1_and_never_with_the_code_of_a_hold(release):
    outcome = release.driftgate("--plan", "--reuse-vlaues")

    assert outcome.code == 1 and "--reuse-vlaues" in outcome.stderr
