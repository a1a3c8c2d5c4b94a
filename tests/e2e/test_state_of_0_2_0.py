"""What driftgate 0.2.0 left in a cluster still counts.

data/0.2.0/ holds a state ConfigMap, its Secret and a paused CronJob as that version wrote them; never write them anew.
The release is that of test_state_of_0_1_0.py, with the same patch, from a repository whose URL has a private path. Then
came a reconcile, an accept of the values-lost finding, a hold by hand, and a second reconcile.
"""

import json
import re
from pathlib import Path

import pytest

from harness.release import Release
from test_state_of_0_1_0 import RECORDED_NAMESPACE, Json, install, patch, restore, state_of

DATA = Path(__file__).parent / "data" / "0.2.0"
PRIVATE_PATH = "otter"


@pytest.fixture
def old(release: Release) -> Json:
    """The state, restored beside its release. Only the namespace, the repository's port and one time are new."""
    def recorded(name: str) -> Json:
        text = (DATA / name).read_text().replace(RECORDED_NAMESPACE, release.namespace)
        return json.loads(re.sub(r"http://127\.0\.0\.1:\d+", release.repository.url, text))

    install(release)
    (release.repository.folder / PRIVATE_PATH).symlink_to(".")
    release.cron_job = recorded("cronjob.json")
    config_map = recorded("state.json")
    state = state_of(config_map)
    # The state of another installation would be forgotten.
    status = json.loads(release.run_helm("status", release.name, "-o", "json").stdout)
    state["installation"] = status["info"]["first_deployed"]
    config_map["data"]["state.json"] = json.dumps(state)
    for obj in release.cron_job, config_map, recorded("secret.json"):
        restore(release, obj)
    return state


def test_the_report_shows_and_the_decisions_count_but_the_url_is_gone(release: Release, old: Json) -> None:
    assert PRIVATE_PATH in old["withheldFrom"] and PRIVATE_PATH in release.state["data"]["report.json"]
    for form in "text", "json", "markdown", "html":
        shown = release.driftgate("status", "-o", form)
        assert shown.code == 2 and "audit week" in shown.stdout and PRIVATE_PATH not in shown.output, shown
    patch(release)

    held = release.reconcile()

    assert (held.verdict, held.switch) == ("hold", ("none", "driftgate")), held
    assert {finding["rule"]: finding["action"] for finding in held["findings"]} == {
        "held-by-hand": "hold", "values-lost": "warn", "patch-reverted": "hold"}
    state = state_of(release.state)
    assert state.keys() >= old.keys() and PRIVATE_PATH not in json.dumps(release.state)
    for field in "acceptances", "hold", "held", "history", "ledger", "told", "installation", "knownVersions":
        assert state[field] == old[field], field


def test_the_secret_still_has_the_value_of_a_patch_that_is_lost(release: Release, old: Json) -> None:
    release.upgrade("--reuse-values")

    lost = release.plan().finding("patch-lost", "settings")

    assert (lost["id"], lost["path"]) == (old["patches"][0]["id"], "data.mode")
    assert "slow" in lost["remedy"] and "slow" not in json.dumps(release.state)
