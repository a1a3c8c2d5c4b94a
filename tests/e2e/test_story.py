"""The story that driftgate exists for, played with the example chart and the real CronJob controller."""

import datetime
import time

import pytest

from harness import objects
from harness.cluster import real_writes, running_cluster
from harness.deployed import POLICY, UPGRADER, install_trainer, publish_trainer
from harness.outage import OPEN_PROXY
from harness.release import new_release
from harness.tools import run, tool, wait_until

pytestmark = pytest.mark.xdist_group("story")

# The controller starts a due run within tens of milliseconds.
AMPLE_SECONDS = 1


@pytest.fixture(scope="module")
def controlled_cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("controlled"), controllers="cronjob") as cluster:
        yield cluster


@pytest.fixture
def release(controlled_cluster, tmp_path):
    with new_release(controlled_cluster, tmp_path, name="trainer") as trainer:
        yield trainer


def minutes_ago(minutes):
    return datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(minutes=minutes)


def install(release):
    """Hourly, with the last slot just past: inside the starting deadline, and none comes during the test."""
    install_trainer(release, "--set", f"autoUpgrade.schedule={minutes_ago(2).astimezone().minute} * * * *")


def make_a_run_due(release):
    status = {"lastScheduleTime": minutes_ago(30).strftime("%Y-%m-%dT%H:%M:%SZ")}
    release.api.merge(release.cron_job, {"status": status}, release.namespace, "kube-controller-manager", "status")


def jobs(release):
    return release.api.list("batch/v1", "Job", release.namespace)


def run_as_its_pod_would(release, job, kubeconfig):
    """The cluster has no nodes, so the Job's script runs here, with the Job's environment and account."""
    container, = job["spec"]["template"]["spec"]["containers"]
    script = release.write("upgrade.sh", release.live(objects.config_map(UPGRADER), 'data["upgrade.sh"]'))
    (release.folder / "helm").symlink_to(tool(f"helm{release.helm}"))
    run("sh", script, env={**{variable["name"]: variable["value"] for variable in container["env"]}, **release.env,
                           "KUBECONFIG": str(kubeconfig), "PATH": f"{release.folder}:/usr/bin:/bin"})


@pytest.mark.parametrize("helm, identity", [(3, "administrator"), (3, "upgrader"), (4, "upgrader")])
def test_the_upgrade_is_held_until_a_version_has_the_fix(release, helm, identity):
    release.helm = helm
    install(release)
    as_upgrader = release.cluster.kubeconfig_for(UPGRADER, release.namespace)
    signed_in = {"KUBECONFIG": str(as_upgrader)} if identity == "upgrader" else {}
    untouched = release.plan(env=signed_in)
    assert (untouched.code, untouched.patches()) == (0, []), untouched

    release.patch(POLICY, OPEN_PROXY)
    held = release.reconcile(env=signed_in)
    assert (held.code, held.verdict, held.switch) == (0, "hold", ("pause", None)), held
    assert "8888" in held.finding("patch-reverted" if helm == 3 else "patch-conflicts", "worker-egress")["summary"]
    assert release.paused

    make_a_run_due(release)
    publish_trainer(release, "1.4.4")
    with release.cluster.audit() as events:
        planned = release.plan(env=signed_in)
    assert (planned.code, planned["chart"]["target"]) == (2, "1.4.4"), planned
    assert any("dryRun=All" in event["requestURI"] for event in events)
    assert real_writes(events) == []
    assert release.reconcile(env=signed_in).switch == ("none", "driftgate")
    time.sleep(AMPLE_SECONDS)
    assert jobs(release) == []

    publish_trainer(release, "1.4.5")
    permitted = release.reconcile(env=signed_in)
    assert (permitted.code, permitted.verdict, permitted.switch) == (0, "permit", ("resume", "driftgate")), permitted
    assert permitted.findings("patch-adopted", name="worker-egress")
    job, = wait_until(lambda: jobs(release), "the missed run to start")

    run_as_its_pod_would(release, job, as_upgrader)
    assert release.live(POLICY, 'metadata.labels["helm.sh/chart"]') == "trainer-1.4.5"
    assert OPEN_PROXY.shows_in(release.live(POLICY))
    assert release.plan(env=signed_in).patches() == []


def test_without_driftgate_the_same_run_starts_and_brings_the_outage_back(release):
    install(release)
    release.patch(POLICY, OPEN_PROXY)
    publish_trainer(release, "1.4.4")

    make_a_run_due(release)
    job, = wait_until(lambda: jobs(release), "the run to start")
    run_as_its_pod_would(release, job, release.cluster.kubeconfig_for(UPGRADER, release.namespace))

    assert not OPEN_PROXY.shows_in(release.live(POLICY))
