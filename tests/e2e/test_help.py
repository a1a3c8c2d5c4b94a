"""Each command has its own flags, and a help of one screen."""

import re

import pytest

from harness.program import driftgate
from harness.tools import ROOT

COMMANDS = ["plan", "upgrade", "drift", "adopt", "keep", "reconcile", "status", "accept", "hold", "resume",
            "netpol diff", "netpol check", "chart check", "completion"]


def help_of(command, *flags):
    outcome = driftgate(*command.split(), "--help", *flags, env={})
    assert outcome.code == 0, outcome
    return outcome.stdout


def test_the_programs_help_lists_every_command():
    assert set(re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", help_of(""), re.MULTILINE)) == {*COMMANDS, "helm"}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_a_help_fits_one_screen(command):
    lines = help_of(command).splitlines()

    assert f"driftgate {command}" in "\n".join(lines)
    assert len(lines) <= 25 and max(map(len, lines)) <= 110


def test_the_flags_that_a_help_only_names_are_explained_on_request():
    assert "--shard" in help_of("plan") and "counted from 0" not in help_of("plan")
    assert "counted from 0" in help_of("plan", "-v")
    assert help_of("--plan") == help_of("plan")


@pytest.mark.parametrize("line, message", [
    ("drift --to 2.0.0", "`driftgate drift` has no flag --to. See driftgate drift --help."),
    ("plan --pushgateway http://127.0.0.1:1", "`driftgate plan` has no flag --pushgateway"),
    ("reconcile --accept 4be1a09c", "`driftgate reconcile` has no flag --accept"),
    ("hold --reason audit -o json", "`driftgate hold` has no flag --output"),
    ("drift --too 1", "unexpected argument --too. See driftgate drift --help."),
    ("--plan --too 1", "did you mean --to?"),
    ("netpol diff old", "Write it as: driftgate netpol diff OLD_PATH NEW_PATH"),
    ("netpol", "did you mean netpol diff or netpol check?"),
    ("statsu", "did you mean status?"),
    ("status now", "unexpected argument now"),
    ("plan -A -n lab", "--all-namespaces excludes --namespace"),
    ("plan --predict guess", "Use one of: server, local."),
    ("--plan status", "--plan is a command of its own"),
])
def test_a_mistake_is_named(line, message):
    outcome = driftgate(*line.split(), env={})

    assert outcome.code == 1 and message in outcome.stderr, outcome


def test_each_command_takes_the_flags_that_the_docs_give_it():
    text = "\n".join(page.read_text() for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    lines = re.findall(rf"driftgate ({'|'.join(COMMANDS[2:])}|--plan|plan(?= -))( [^`|>#\n]*)", text)
    assert len(lines) > 40
    for command, rest in lines:
        named = set(re.findall(r"-[\w-]+", help_of(command, "-v")))
        flags = {word for word in re.findall(r"(?<= )-[\w-]+", rest.split(" -- ")[0]) if word != "--"}
        helms = {"--set", "--reuse-values", "--reset-then-reuse-values", "--help", "-f", "--force-conflicts"}
        assert flags - helms <= named, command + rest
