"""Seeded random objects, patches and chart changes, for comparing plans with real upgrades."""

import copy
import json
from dataclasses import dataclass

from harness import objects
from harness.edits import Append, Drop, Put, edited, field
from harness.objects import POD, WEB
from harness.servers import encode

ABSENT = None
REFUSED_LABEL = "metadata.labels.refused"
VALIDATED_KINDS = ["Deployment", "CronJob", "Service", "Role", "Widget"]
WAYS = ["edit", "patch", "server-side apply", "client-side apply", "recreate"]
METADATA = {"metadata.labels.team": [ABSENT, "a", "b", "c"],
            'metadata.annotations["example.test/note"]': [ABSENT, "a", "b", "c"]}


def variables(name):
    return [ABSENT, *({"name": name, "value": value} for value in "abc")]


def pod_fields(pod, container):
    return {f"{container}.image": [f"registry.example/web:{tag}" for tag in "123"],
            f"{container}.env[name=EXTRA]": variables("EXTRA"),
            f"{container}.resources.limits.cpu": [ABSENT, "500m", "2", "3"],
            f"{container}.workingDir": [ABSENT, "/a", "/b"],
            f"{pod}.volumes[name=scratch]": [ABSENT, *({"name": "scratch", "emptyDir": {"sizeLimit": size}}
                                                       for size in ("1Gi", "2Gi"))],
            f"{pod}.nodeSelector.disk": [ABSENT, "ssd", "hdd"],
            f"{pod}.securityContext.runAsUser": [ABSENT, 1000, 2000]}


def workload(kind, **spec):
    return lambda name: edited(objects.deployment(name), Put("kind", kind), *(
        Put(f"spec.{key}", value) for key, value in spec.items()))


@dataclass
class Kind:
    make: object
    fields: dict  # Path to the values that it may have.
    lists: dict  # Path of an atomic list to the elements that it may have.


TOLERATIONS = [{"key": key, "operator": "Exists"} for key in "abc"]
JOB_POD = f"spec.jobTemplate.{POD}"
WORKLOAD_LISTS = {f"{POD}.tolerations": TOLERATIONS, f"{WEB}.command": ["one", "two", "three"]}
RULES = {"rules": [objects.grant(["get"], ["pods"]), objects.grant(["list", "watch"], ["jobs"], ["batch"]),
                   objects.grant(["create", "patch"], ["leases"], ["coordination.k8s.io"])]}
KINDS = [
    Kind(workload("Deployment"), {**pod_fields(POD, WEB), "spec.replicas": [ABSENT, 2, 3, 4]}, WORKLOAD_LISTS),
    Kind(workload("StatefulSet", serviceName="web"), {**pod_fields(POD, WEB), "spec.replicas": [2, 3]}, WORKLOAD_LISTS),
    Kind(workload("DaemonSet"), {**pod_fields(POD, WEB), "spec.minReadySeconds": [ABSENT, 5, 9]}, WORKLOAD_LISTS),
    Kind(objects.cron_job, {**pod_fields(JOB_POD, f"{JOB_POD}.containers[name=run]"),
                            "spec.schedule": ["1 * * * *", "2 * * * *", "3 * * * *"]}, {}),
    Kind(objects.config_map, {"data.mode": ["fast", "safe", "slow"], "data.extra": [ABSENT, "a", "b"]}, {}),
    Kind(lambda name: objects.secret(name, data={"fixed": encode(b"fixed-value")}),
         {"data.token": [ABSENT, *(encode(word) for word in (b"first-value", b"second-value", b"third-value"))]}, {}),
    Kind(objects.service, {"spec.selector.tier": [ABSENT, "a", "b"], "spec.ports[port=80].targetPort": [81, 82, 83],
                           "spec.ports[port=90]": [ABSENT, {"name": "more", "port": 90, "targetPort": 91}]}, {}),
    Kind(objects.service_account, {"automountServiceAccountToken": [ABSENT, True, False]}, {}),
    Kind(objects.role, {}, RULES),
    Kind(lambda name: objects.role(name, kind="ClusterRole"), {}, RULES),
    Kind(lambda name: objects.resource("policy/v1", "PodDisruptionBudget", name, spec={
        "selector": {"matchLabels": {"app": name}}}), {"spec.minAvailable": [1, 2, "50%"]}, {}),
    Kind(lambda name: objects.resource("v1", "ResourceQuota", name, spec={"hard": {"pods": "9"}}),
         {'spec.hard["requests.cpu"]': [ABSENT, "1", "2", "3"]}, {}),
    Kind(lambda name: objects.resource("networking.k8s.io/v1", "Ingress", name, spec={
        "defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}),
        {"spec.ingressClassName": [ABSENT, "a", "b"]}, {"spec.rules": [{"host": f"{h}.example"} for h in "abc"]}),
    Kind(lambda name: objects.network_policy(name, ingress=None, egress=None), {},
         {"spec.ingress": [objects.allow("from", app, 80) for app in "abc"],
          "spec.egress": [objects.allow("to", "store", port) for port in (81, 82, 83)]}),
    Kind(lambda name: objects.resource("autoscaling/v2", "HorizontalPodAutoscaler", name, spec={
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}}),
        {"spec.maxReplicas": [5, 6, 7], "spec.minReplicas": [2, 3]}, {}),
    Kind(lambda name: objects.resource(f"{objects.RBAC}/v1", "RoleBinding", name, roleRef={
        "apiGroup": objects.RBAC, "kind": "ClusterRole", "name": "view"}), {},
        {"subjects": [{"apiGroup": objects.RBAC, "kind": "Group", "name": group} for group in "abc"]}),
    Kind(objects.widget, {"spec.size": [1, 2, 3], "spec.colour": [ABSENT, "red", "blue"]}, {}),
]


def with_value(obj, path, value):
    if value is not ABSENT:
        return edited(obj, Put(path, value))
    return edited(obj, Drop(path)) if field(obj, path) is not None else obj


def without_empty_lists(node):
    """As a template leaves out a list with nothing in it."""
    if isinstance(node, dict):
        return {key: without_empty_lists(value) for key, value in node.items() if value != []}
    return [without_empty_lists(value) for value in node] if isinstance(node, list) else node


class Case:
    """One object as shipped, the edits that an operator makes, the way in which they do, and the next version."""

    def __init__(self, random, name, may_drop, may_be_refused):
        kind = random.choice(KINDS)
        self.name = name
        choices = {**kind.fields, **METADATA}
        choices |= {path: [ABSENT, elements[:1], elements[:2], [elements[0], elements[2]], elements]
                    for path, elements in kind.lists.items()}
        shipped = kind.make(name)
        for path, values in choices.items():
            shipped = with_value(shipped, path, random.choice(values))
        self.shipped = without_empty_lists(shipped)

        self.way = random.choice([*WAYS, *WAYS, "delete", "nothing"])
        patched = random.sample(sorted(choices), 0 if self.way in ("delete", "nothing") else random.choice([1, 1, 2]))
        self.edits = [self._edit(random, path, choices[path], kind.lists.get(path)) for path in patched]

        target = copy.deepcopy(self.shipped)
        for path in patched + random.sample(sorted(choices), 1):
            if random.random() < 0.5:
                target = with_value(target, path, random.choice(choices[path]))
        if may_be_refused and target["kind"] in VALIDATED_KINDS and self.way != "delete" and random.random() < 0.15:
            target = edited(target, Put(REFUSED_LABEL, "yes"))
        self.target = None if may_drop and random.random() < 0.08 else without_empty_lists(target)

    @property
    def is_refused(self):
        return bool(field(self.target, REFUSED_LABEL))

    def _edit(self, random, path, values, elements):
        now = field(self.shipped, path)
        if elements and (unused := [element for element in elements if element not in (now or [])]):
            return Append(path, unused[0])
        if elements:
            return Drop(path)
        # Without replicas the server has 1, which no one could tell from a patch that is gone.
        value = random.choice([v for v in values if v != now and (v is not ABSENT or path != "spec.replicas")])
        return Drop(path) if value is ABSENT else Put(path, value)

    def patch(self, release):
        if self.way == "delete":
            release.delete(self.shipped)
        elif self.way == "edit" or (self.way == "server-side apply" and any(isinstance(e, Drop) for e in self.edits)):
            release.patch(self.shipped, *self.edits, manager="kubectl-edit")
        elif self.way == "patch":
            live = release.live(self.shipped)
            release.api.merge(self.shipped, merge_patch(live, edited(live, *self.edits)), release.namespace)
        elif self.way == "server-side apply":
            path = f"{release.api.path(self.shipped, release.namespace)}?fieldManager=kubectl&force=true"
            release.api.request("PATCH", path, edited(self.shipped, *self.edits), "application/apply-patch+yaml")
        elif self.way == "client-side apply":
            copy_kept = Put('metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]',
                            json.dumps(edited(self.shipped, *self.edits)))
            release.patch(self.shipped, *self.edits, copy_kept, manager="kubectl-client-side-apply")
        elif self.way == "recreate":
            # As `kubectl get -o yaml`, an editor, and `kubectl replace --force`.
            saved = edited(release.live(self.shipped), *self.edits,
                           *(Drop(f"metadata.{key}") for key in ("uid", "resourceVersion", "managedFields")))
            release.delete(self.shipped)
            release.api.create(saved, release.namespace, manager="kubectl-replace")

    def is_kept_in(self, obj):
        if self.way == "delete":
            return obj is None
        if obj is None:
            # With no policy left on its pods, the connections that a patch opened stay open.
            return all(self.shipped["kind"] == "NetworkPolicy" and isinstance(edit, Append) for edit in self.edits)
        return all(edit.shows_in(obj) for edit in self.edits)


def merge_patch(before, after):
    patch = {key: None for key in before if key not in after}
    for key, value in after.items():
        if before.get(key) != value:
            both_maps = isinstance(value, dict) and isinstance(before.get(key), dict)
            patch[key] = merge_patch(before[key], value) if both_maps else value
    return patch
