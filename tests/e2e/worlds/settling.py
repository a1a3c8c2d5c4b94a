"""Waiting until the controllers, the scheduler and the stand-in have nothing left to do in a namespace."""

import time

from harness import objects
from harness.edits import field
from harness.harm import pod_refusal

from .snapshot import Snapshot, is_going, is_ready, owners, uid

PATIENCE_SECONDS = 120
REVISION = 'metadata.annotations["deployment.kubernetes.io/revision"]'


def millis(quantity):
    return int(quantity[:-1]) if quantity.endswith("m") else int(quantity) * 1000


def is_blocked(pod, now):
    claims = {field(volume, "persistentVolumeClaim.claimName") for volume in pod["spec"].get("volumes", [])} - {None}
    if "nodeName" not in pod["spec"]:
        return bool(claims - now.staying("PersistentVolumeClaim").keys())
    return pod["status"].get("message", "").startswith("lacks")


def unfinished_pods(now):
    for pod in now["Pod"]:
        if is_going(pod) or (pod["status"]["phase"] == "Pending" and not is_blocked(pod, now)):
            yield pod


def unfinished_quotas(now):
    running = [pod for pod in now["Pod"] if pod["status"]["phase"] in ("Pending", "Running")]
    for quota in now["ResourceQuota"]:
        used = {"requests.cpu": sum(millis(pod["spec"]["containers"][0]["resources"]["requests"]["cpu"])
                                    for pod in running), "services": 1000 * len(now["Service"])}
        if field(quota, "status.hard") != quota["spec"]["hard"] or any(
                millis(quota["status"].get("used", {}).get(key, "-1")) != used[key] for key in quota["spec"]["hard"]):
            yield quota


def is_rolled_out(workload, now):
    status, pods = workload["status"], now.pods_of(workload)
    counts = {len(pods), sum(map(is_ready, pods)), status.get("readyReplicas", 0), status.get("updatedReplicas", 0)}
    return counts == {workload["spec"]["replicas"]} and is_seen(workload)


def is_seen(workload):
    return workload["status"].get("observedGeneration") == workload["metadata"]["generation"]


def unfinished_workloads(now, release):
    """A rollout has ended, or is stuck for a reason that will not pass."""
    for workload in now.workloads():
        if is_rolled_out(workload, now):
            continue
        # A StatefulSet whose pod is refused does not even report that it has seen the new spec.
        is_tried = workload["kind"] == "StatefulSet" or is_seen(workload)
        if not (is_tried and (any(is_blocked(pod, now) for pod in now.pods_of(workload))
                              or pod_refusal(release, workload))):
            yield workload


def garbage(now):
    present = {uid(obj) for kind in ("Deployment", "StatefulSet", "ReplicaSet", "Job", "Pod", "Database")
               for obj in now[kind]}
    for obj in now["ReplicaSet"] + now["Pod"] + now["PersistentVolumeClaim"]:
        if owners(obj) and not owners(obj) & present and not is_going(obj):
            yield obj


def unfinished_services(now):
    for service in now["Service"]:
        selector = service["spec"]["selector"].items()
        selected = {uid(pod) for pod in now["Pod"] if is_ready(pod) and selector <= pod["metadata"]["labels"].items()}
        listed = {endpoint["targetRef"]["uid"] for each in now.slices_of(service)
                  for endpoint in each["endpoints"] or [] if endpoint["conditions"]["ready"]}
        lacks_address = service["spec"]["type"] == "LoadBalancer" and not field(service, "status.loadBalancer.ingress")
        if selected != listed or lacks_address:
            yield service


def unfinished(now, release):
    """The cheapest and likeliest come first, since the first one ends the look."""
    yield from unfinished_pods(now)
    yield from unfinished_quotas(now)
    yield from unfinished_workloads(now, release)
    yield from garbage(now)
    yield from unfinished_services(now)
    claims = now.staying("PersistentVolumeClaim").values()
    yield from (claim for claim in claims if claim["status"]["phase"] != "Bound")
    yield from (each for each in now["Database"] if not any(uid(each) in owners(claim) for claim in claims))
    yield from (each for each in now["Bucket"] if is_going(each) or not each["metadata"].get("finalizers"))


def settled(release, widgets):
    """A whole snapshot, in which nothing is unfinished and nothing has changed since that was found."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.2
    while True:
        now, again = (Snapshot(release.api, release.namespace, widgets, from_cache) for from_cache in (True, False))
        namespace = release.api.get(objects.namespace(release.namespace))
        busy = namespace if namespace and is_going(namespace) else next(unfinished(now, release), None)
        if not busy and all([again[kind] == now.listed.get(kind, again[kind]) for kind in again.kinds]):
            return again
        assert time.monotonic() < deadline, f"after {PATIENCE_SECONDS} s, {release.namespace} has not settled: " + (
            f"{busy['kind']} {busy['metadata']['name']} {busy.get('status')}" if busy else "it keeps changing")
        time.sleep(pause)
        pause = min(pause * 1.3, 2)


def restart_pods(release, now):
    """As nodes come and go, every pod is replaced. A running pod hides that its successor could not start."""
    for deployment in now["Deployment"]:
        for each in now["ReplicaSet"]:
            if uid(deployment) in owners(each) and field(each, REVISION) != field(deployment, REVISION):
                release.delete(each)
    for pod in now["Pod"]:
        release.api.request("DELETE", release.api.path(pod), {"gracePeriodSeconds": 0}, missing_ok=True)
