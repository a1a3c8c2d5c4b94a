"""One case from start to end: install, look, plan, really upgrade, look again."""

import contextlib
import copy
from dataclasses import dataclass

from harness import objects
from harness.api import Api
from harness.charts import Repository
from harness.cluster import running_cluster
from harness.harm import apply
from harness.program import Outcome, driftgate
from harness.release import Release
from harness.tools import tool, wait_until

from . import stand_in
from .observer import Observation, losses
from .releases import LOAD, ROUTES, WORKLOADS, of_kind
from .settling import is_rolled_out, restart_pods, settled

CONTROLLERS = ("scheduler,deployment,replicaset,statefulset,job,endpointslice,garbagecollector,namespace,"
               "serviceaccount,resourcequota,persistentvolume-binder,pvc-protection")
NOT_NEEDED_BY_PODS = {*WORKLOADS, *ROUTES, "Service", "HorizontalPodAutoscaler", "Job", "Bucket", "Monitor"}
AGREEMENTS = {"hold and loss", "permit and no loss"}


@contextlib.contextmanager
def lively_cluster(folder):
    """One in which pods run, as far as the API shows."""
    with running_cluster(folder) as cluster:
        stand_in.furnish(cluster)
        cluster.start_controllers(CONTROLLERS)
        with stand_in.standing_in(cluster):
            yield cluster


@dataclass
class Result:
    plan: Outcome
    losses: list
    report: str  # As a person reads it, if that was asked for.

    @property
    def kind(self):
        return f"{self.plan.verdict} and {'loss' if self.losses else 'no loss'}"

    def __str__(self):
        said = [f"{each['action']} {each['rule']}: {each['summary']}" for each in self.plan["findings"]
                if each["action"] != "info"] + [f"error: {each['cause']}" for each in self.plan["errors"]]
        return f"{self.kind} | lost: {'; '.join(self.losses) or '-'} | found: {'; '.join(said) or '-'}"


def install(cluster, folder, case):
    cluster = copy.copy(cluster)
    cluster.api = Api(cluster.server, cluster.ca_file, cluster.token)  # A connection serves one thread.
    (folder / "repository").mkdir(parents=True)
    release = Release(cluster, folder, Repository(folder / "repository", url=None), "app")
    release.helm = case.helm
    if of_kind(case.old, "Namespace"):
        release.api.merge(objects.namespace(release.namespace), {"metadata": {
            "labels": {"app.kubernetes.io/managed-by": "Helm"}, "annotations": {
                "meta.helm.sh/release-name": release.name, "meta.helm.sh/release-namespace": release.namespace}}})
    wait_until(lambda: release.live(objects.service_account("default")), "the default account")
    release.install(*case.old)
    for crd in of_kind(case.old, "CustomResourceDefinition"):
        cluster.wait_for_schema(crd)
    for neighbour in case.neighbours:
        apply(release, neighbour)
    stand_in.autoscale(release.api, release.namespace, LOAD)
    return release


def text_report(release, flags, own):
    return driftgate("--plan", *own, "--", tool(f"helm{release.helm}"), "upgrade", *release.line(*flags),
                     env=release.env).output


def may_hide_a_loss(case, now):
    """Old pods run on where new ones could not start: in a stuck rollout, or if what a pod needs has changed."""
    old, new = ([obj for obj in chart if obj["kind"] not in NOT_NEEDED_BY_PODS] for chart in (case.old, case.new))
    return old != new or not all(is_rolled_out(workload, now) for workload in now.workloads())


def play(cluster, folder, case, policy=None, with_report=False):
    release, widgets = install(cluster, folder, case), f"{case.domain}/v1"
    before = Observation(settled(release, widgets), case.old, case.neighbours)
    release.publish("1.1.0", *case.new)
    flags = [*case.flags, "--timeout", "60s", "--disable-openapi-validation"]
    own = ["--policy", release.write("policy.yaml", policy)] if policy else []
    plan = release.plan_line(*flags, own=own)
    report = text_report(release, flags, own) if with_report else ""
    upgrade = release.upgrade(*flags, check=False)
    if upgrade.returncode != 0:
        return Result(plan, [f"Helm failed: {upgrade.stderr.partition('Error: ')[2].strip()}"], report)
    now = settled(release, widgets)
    if may_hide_a_loss(case, now):
        restart_pods(release, now)
        now = settled(release, widgets)
    return Result(plan, losses(before, Observation(now, case.new, case.neighbours)), report)
