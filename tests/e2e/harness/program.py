"""Running driftgate, and reading what it printed."""

import json
from dataclasses import dataclass

from .tools import DRIFTGATE, run

PATCH_RULES = ("patch-reverted", "patch-conflicts", "patch-adopted", "patch-survives")
# In a run's environment, this keeps the harness from adding --show-values.
TRUE_DEFAULT = {"TEST_TRUE_DEFAULT": "1"}


def program():
    assert DRIFTGATE.exists(), f"{DRIFTGATE} is missing: run scripts/build"
    return DRIFTGATE


def driftgate(*arguments, env, stdin=""):
    """Most tests read as a person does, and have no terminal. `reconcile` and the guard stay the pod's log."""
    if not TRUE_DEFAULT.keys() <= env.keys() and not {"reconcile", "--guard", "completion"} & set(map(str, arguments)):
        arguments = ("--show-values", *arguments)
    done = run(program(), *arguments, env=env, check=False, stdin=stdin)
    assert done.returncode >= 0, f"driftgate died of signal {-done.returncode}\n{done.stderr}"
    return Outcome(done.returncode, done.stdout, done.stderr)


@dataclass(repr=False)
class Outcome:
    """One run. Indexing reads the report of its only release: outcome["gate"]["action"]."""
    code: int
    stdout: str
    stderr: str

    def __str__(self):
        return f"exit code {self.code}\n--- stdout\n{self.stdout}\n--- stderr\n{self.stderr}"

    def __getitem__(self, key):
        assert len(self.report["releases"]) == 1, str(self)
        return self.report["releases"][0][key]

    @property
    def report(self):
        assert self.stdout.lstrip().startswith("{"), f"no JSON report: {self}"
        return json.loads(self.stdout)

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def verdict(self):
        return self["verdict"]

    @property
    def switch(self):
        """(what was or would be done to the upgrader, who had paused it before)."""
        return self["gate"]["action"], self["gate"]["pausedBy"]

    def findings(self, *rules, name=None):
        """The findings under any of these rules; with a name, only those about that object."""
        assert self.verdict != "unknown", str(self)
        return [finding for finding in self["findings"] if finding["rule"] in rules
                and name in (None, (finding.get("object") or {}).get("name"))]

    def finding(self, rule, name=None):
        found = self.findings(rule, name=name)
        assert len(found) == 1, f"expected one {rule}, found {len(found)}: {self}"
        return found[0]

    def patches(self, name=None):
        return self.findings(*PATCH_RULES, name=name)

    def why_unknown(self):
        """The causes and cures as one text, having checked all that the contract promises of an unknown."""
        assert (self.code, self.verdict) == (1, "unknown"), str(self)
        assert self["errors"] and all(error["cause"] and error["cure"] for error in self["errors"]), str(self)
        return "\n".join(f"{error['cause']}\n{error['cure']}" for error in self["errors"])
