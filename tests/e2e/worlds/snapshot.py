"""The objects of a namespace, as the API server lists them."""

from harness.edits import field

from .kinds import CUSTOM_KINDS

KINDS = {**dict.fromkeys(["Pod", "PersistentVolumeClaim", "Service", "Secret", "ResourceQuota"], "v1"),
         **dict.fromkeys(["Deployment", "StatefulSet", "ReplicaSet"], "apps/v1"), "Job": "batch/v1",
         "EndpointSlice": "discovery.k8s.io/v1", "Ingress": "networking.k8s.io/v1",
         "HorizontalPodAutoscaler": "autoscaling/v2",
         **{kind: f"{CUSTOM_KINDS[kind]}/v1" for kind in ("HTTPRoute", "Database", "Bucket", "Monitor")}}


def uid(obj):
    return obj["metadata"]["uid"]


def is_going(obj):
    return "deletionTimestamp" in obj["metadata"]


def owners(obj):
    return {owner["uid"] for owner in obj["metadata"].get("ownerReferences", [])}


def is_ready(pod):
    return field(pod, "status.conditions[type=Ready].status") == "True"


class Snapshot:
    """Each kind is listed when it is first asked for. `widgets` is the API version of the release's own CRD.

    The server's cache costs less to read, but may lag.
    """

    def __init__(self, api, namespace, widgets, from_cache=False):
        self.query = "?resourceVersion=0" if from_cache else ""
        self.api, self.namespace, self.kinds, self.listed = api, namespace, {**KINDS, "Widget": widgets}, {}

    def __getitem__(self, kind):
        if kind not in self.listed:
            version = self.kinds[kind]
            plural = kind.lower() + ("es" if kind.endswith("s") else "s")
            path = f"/{'api' if version == 'v1' else 'apis'}/{version}/namespaces/{self.namespace}/{plural}"
            items = field(self.api.request("GET", path + self.query, missing_ok=True), "items") or []
            self.listed[kind] = sorted(({"apiVersion": version, "kind": kind, **item} for item in items), key=uid)
        return self.listed[kind]

    def staying(self, kind):
        return {obj["metadata"]["name"]: obj for obj in self[kind] if not is_going(obj)}

    def workloads(self):
        return self["Deployment"] + self["StatefulSet"]

    def pods_of(self, workload):
        makers = {uid(workload)} | {uid(each) for each in self["ReplicaSet"] if uid(workload) in owners(each)}
        return [pod for pod in self["Pod"] if owners(pod) & makers]

    def slices_of(self, service):
        return [each for each in self["EndpointSlice"] if uid(service) in owners(each)]
