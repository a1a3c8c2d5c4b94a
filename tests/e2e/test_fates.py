"""Each row of the fate table in each of Helm's ways to apply: plan, run the real upgrade, compare the two."""

import re
from dataclasses import dataclass

import pytest

from fate_table import ROWS
from harness.edits import edited
from harness.objects import config_map, widget_definition
from harness.program import PATCH_RULES
from harness.release import new_release


@dataclass(frozen=True)
class Mode:
    name: str
    installer: int
    upgrader: int
    flags: tuple
    apply: str
    column: int | None  # Of the table; where it has none, the real upgrade is the only judge.


MODES = [
    Mode("helm3", 3, 3, (), "client-side", 0),
    Mode("helm4-client-side", 3, 4, (), "client-side", 0),
    Mode("helm4-server-side", 4, 4, (), "server-side", 1),
    Mode("force-conflicts", 4, 4, ("--force-conflicts",), "server-side", 2),
    Mode("switch-to-server-side", 3, 4, ("--server-side=true",), "server-side", None),
    Mode("force", 3, 3, ("--force",), "client-side", None),
    Mode("force-replace", 3, 4, ("--force-replace",), "client-side", None),
]

# The gravest comes first: an object's letter is that of its gravest finding.
LETTERS = {"upgrade-fails": "E", "patch-conflicts": "C", "patch-reverted": "R"}


class Trial:
    """One release with an object per row: patched, planned, and really upgraded."""

    def __init__(self, release, mode, rows):
        # The namespace is in each name because some objects live outside it.
        self.names = {row.title: f"{release.namespace}-row{number:02}" for number, row in enumerate(rows)}
        made = [(row, row.make(self.names[row.title])) for row in rows]

        release.helm = mode.installer
        release.install(config_map("bystander"), *(obj for row, obj in made if row.shipped))
        for row, obj in made:
            if hasattr(row.patch, "perform"):
                row.patch.perform(release, obj)
            else:
                release.patch(obj, row.patch)
            assert row.patch.shows_in(release.live(obj)), row.title
        release.publish("1.1.0", config_map("bystander"),
                        *(edited(obj, row.chart) if row.chart else obj for row, obj in made if row.targeted))

        release.helm = mode.upgrader
        self.plan = release.plan(*mode.flags)
        self.upgrade = release.upgrade("--reuse-values", *mode.flags, check=False)
        self.after = {row.title: release.live(obj) for row, obj in made}

    def real_letter(self, row):
        last_words = self.upgrade.stderr.partition("Error: UPGRADE FAILED")[2]
        errors = [error for error in re.split(r" && |\n(?!- )", last_words) if self.names[row.title] in error]
        if errors:
            return "C" if any("conflict" in error for error in errors) else "E"
        return "S" if row.patch.shows_in(self.after[row.title]) else "R"

    def findings(self, row):
        return self.plan.findings("upgrade-fails", *PATCH_RULES, name=self.names[row.title])


@pytest.fixture(scope="module")
def trial_of(cluster, tmp_path_factory):
    cluster.define(widget_definition())
    trials = {}

    def trial(mode, batch):
        if (mode, batch) not in trials:
            trials[mode, batch] = None
            with new_release(cluster, tmp_path_factory.mktemp(mode.name)) as release:
                trials[mode, batch] = Trial(release, mode, [row for row in ROWS if row.batch is batch])
        assert trials[mode, batch], "this batch could not be set up: see the first of its tests"
        return trials[mode, batch]

    return trial


def case(mode, row):
    return pytest.param(mode, row, id=f"{mode.name}: {row.title}", marks=pytest.mark.xdist_group(mode.name))


@pytest.mark.parametrize("mode, row", [case(mode, row) for mode in MODES for row in ROWS])
def test_the_plan_foretells_the_fate_of_a_patch(trial_of, mode, row):
    trial = trial_of(mode, row.batch)
    real = trial.real_letter(row)
    if mode.column is not None:
        assert real == row.letters[mode.column], f"Helm itself departs from the table\n{trial.upgrade.stderr}"

    findings = trial.findings(row)
    rules = {finding["rule"] for finding in findings}
    predicted = next((letter for rule, letter in LETTERS.items() if rule in rules), "S")
    assert predicted == real, findings
    if real == "S":
        assert (rules or {None}) <= set(row.survivor), findings
    assert any(finding["action"] == "hold" for finding in findings) == (real != "S"), findings


@pytest.mark.parametrize("mode", [pytest.param(m, id=m.name, marks=pytest.mark.xdist_group(m.name)) for m in MODES])
def test_the_report_names_the_way_of_applying_and_spares_an_untouched_object(trial_of, mode):
    plan = trial_of(mode, ROWS[0].batch).plan

    assert (plan.code, plan.verdict) == (2, "hold")
    assert plan["upgrade"]["apply"] == mode.apply
    assert plan["upgrade"]["helm"].startswith(f"{mode.upgrader}.")
    assert plan.findings("upgrade-fails", *PATCH_RULES, name="bystander") == []
