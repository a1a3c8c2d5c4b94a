"""What goes wrong for one release of several does not reach the others."""

import time

import pytest

from harness import objects
from harness.edits import Put
from harness.servers import serving_folder, silent_port
from test_faults import faults, through  # noqa: F401

NAMES = [f"app{number}" for number in range(6)]


@pytest.fixture
def fleet(release):
    """Releases in one namespace, each of a chart of its own. Returns their upgraders."""
    upgraders = []
    for release.name in NAMES:
        release.chart = release.name
        upgraders.append(release.upgrader())
        release.install(objects.config_map(release.name), release.cron_job)
    return upgraders


def verdicts(outcome):
    return [plan["verdict"] for plan in outcome.report["releases"]]


def test_the_charts_of_one_repository_share_its_index(release, fleet):
    log = []
    with serving_folder(release.repository.folder, log=log) as url:
        assert verdicts(release.plan("--repo", url)) == ["permit"] * len(fleet)

    assert [path for path, _ in log].count("/index.yaml") < len(fleet)


def test_a_repository_that_never_answers_leaves_time_for_the_other_releases(release, fleet):
    with silent_port() as port:
        for upgrader in fleet[:5]:
            release.patch(upgrader, Put('metadata.annotations["driftgate/repo"]', f"http://127.0.0.1:{port}"))
        outcome = release.plan("--jobs", "1", "--timeout", "12s")

    assert verdicts(outcome)[5] == "permit"
    assert "no answer came earlier" in outcome.report["releases"][4]["errors"][0]["cause"]


def test_a_repository_that_fails_does_not_fail_another_on_its_host(release, fleet):
    class HangsUpOnOne(list):
        def append(self, request):
            if request[0].startswith("/broken"):
                raise ConnectionError

    with serving_folder(release.repository.folder, log=HangsUpOnOne()) as url:
        for upgrader, path in zip(fleet, ["/broken"] * 5 + [""]):
            release.patch(upgrader, Put('metadata.annotations["driftgate/repo"]', url + path))

        assert verdicts(release.plan("--jobs", "1")) == ["unknown"] * 5 + ["permit"]


def test_a_release_whose_time_ends_in_mid_download_fails_alone(release, fleet):
    class SlowAtFirst(list):
        def append(self, request):
            super().append(request)
            time.sleep(6 if len(self) == 1 else 0)

    with serving_folder(release.repository.folder, log=SlowAtFirst()) as url:
        outcome = release.plan("--repo", url, "--jobs", "1", "--timeout", "16s")

    assert verdicts(outcome) == ["unknown"] + ["permit"] * 5


@pytest.mark.parametrize("stalled", ["/apis/example.test/v1", "/openapi/v3/apis/example.test/v1"])
def test_an_api_that_hangs_stops_only_the_release_that_uses_it(release, fleet, faults, stalled):  # noqa: F811
    release.cluster.define(objects.widget_definition())
    release.name = release.chart = NAMES[0]
    release.publish("1.1.0", objects.widget("widget"), fleet[0])
    release.upgrade()
    faults.spoil = lambda method, path: "stall" if path == stalled else None

    assert verdicts(release.plan("--timeout", "15s", env=through(faults))) == ["unknown"] + ["permit"] * 5


def test_the_releases_that_time_runs_out_for_are_paused(release, fleet, faults):  # noqa: F811
    faults.spoil = lambda method, path: "stall" if "/secrets?" in path else None

    outcome = release.reconcile("--timeout", "8s", "--jobs", "1", env=through(faults))

    assert "time ran out before" in outcome.report["releases"][-1]["errors"][0]["cause"]
    assert all(release.live(upgrader, "spec.suspend") for upgrader in fleet)


@pytest.mark.parametrize("stalled", ["/events", "/configmaps?fieldManager"])
def test_a_write_that_hangs_leaves_time_to_pause_the_rest(release, fleet, faults, stalled):  # noqa: F811
    for name in NAMES:
        release.patch(objects.config_map(name), Put("data.mode", "patched"))
    faults.spoil = lambda method, path: "stall" if method == "POST" and stalled in path else None

    release.reconcile("--timeout", "10s", env=through(faults))

    assert all(release.live(upgrader, "spec.suspend") for upgrader in fleet)
