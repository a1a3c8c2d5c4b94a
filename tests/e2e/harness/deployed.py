"""The example release in a namespace under the restricted profile, with driftgate's chart beside it."""

import json

from . import objects
from .edits import Put
from .pods import Pod, run_job
from .tools import ROOT, helm_version, run, tool

CHART = ROOT / "deploy" / "chart"
GATE = objects.cron_job("driftgate")
POLICY = objects.network_policy("worker-egress")
UPGRADER = "trainer-auto-upgrade"


def restrict(release):
    """From now on, the server refuses pods that break the profile, and warns of templates that would."""
    release.api.edit(objects.namespace(release.namespace),
                     *(Put(f'metadata.labels["pod-security.kubernetes.io/{mode}"]', "restricted")
                       for mode in ("enforce", "warn")))


def restricted_trainer(release):
    """Readies a fresh release for the example chart."""
    release.name = release.chart = "trainer"
    restrict(release)
    return release


def publish_trainer(release, version):
    run(ROOT / "examples" / "publish", version, release.repository.folder,
        env={**release.env, "HELM": str(tool(f"helm{release.helm}"))})


def install_trainer(release, *flags):
    publish_trainer(release, "1.4.3")
    release.run_helm("install", "trainer", release.repository.archive("trainer", "1.4.3"),
                     "--disable-openapi-validation", "--set", f"autoUpgrade.repoUrl={release.repository.url}",
                     "--set-string", f"autoUpgrade.image.tag={helm_version(release.helm)}", *flags)
    release.cron_job = objects.cron_job(UPGRADER)


def installed_trainer(release):
    return release.live(POLICY, 'metadata.labels["helm.sh/chart"]')


def install_gate(release, check=True, **values):
    flags = ["-f", release.write("gate-values.yaml", json.dumps(values))] if values else []
    done = release.run_helm("upgrade", "--install", "driftgate", CHART, "--disable-openapi-validation", *flags,
                            check=check)
    assert "PodSecurity" not in done.stderr
    return done


def run_gate(release, run_container=Pod.run):
    """One run of driftgate's CronJob, which must succeed. Returns its pod and what it printed."""
    pod, outcomes = run_job(release, GATE, run_container)
    assert outcomes["driftgate"].code == 0, str(outcomes["driftgate"])
    return pod, outcomes["driftgate"]


def stored_report(release):
    return json.loads(release.state["data"]["report.json"])["releases"][0]


def may(release, account, verb, resource, name="", namespace=None, group=""):
    """Whether the server lets `account`, a ServiceAccount of the release's namespace, do that; "" is everywhere."""
    attributes = {"verb": verb, "group": group, "resource": resource, "name": name,
                  "namespace": release.namespace if namespace is None else namespace}
    review = {"spec": {"user": f"system:serviceaccount:{release.namespace}:{account}",
                       "resourceAttributes": attributes}}
    return release.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                               review)["status"]["allowed"]
