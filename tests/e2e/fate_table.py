"""What becomes of a patch in an upgrade, row by row.

`letters` has a column each for client-side apply, server-side apply, and server-side with --force-conflicts:
S survives, R is silently reverted, C the upgrade fails on a conflict, E it fails for another reason.
"""

import enum
from dataclasses import dataclass
from typing import Callable

from harness.edits import Append, Drop, Put, edited
from harness.objects import (POD, WEB, allow, config_map, cron_job, deployment, grant, network_policy, role, secret,
                             service, widget)


class Batch(enum.Enum):
    """Rows of one batch share a release, an object each."""
    UPDATES = enum.auto()    # Helm goes on to the next object after an error.
    CLEAN = enum.auto()      # Deletions and hooks, which a failed upgrade never reaches.
    OWNERSHIP = enum.auto()  # Stops the upgrade before it begins.


class Delete:
    def perform(self, release, obj):
        release.delete(obj)

    def shows_in(self, obj):
        return obj is None


class CreateByHand:
    def perform(self, release, obj):
        release.create(edited(obj, Put("data.mode", "by-hand")))

    def shows_in(self, obj):
        return Put("data.mode", "by-hand").shows_in(obj)


class Scale:
    def perform(self, release, obj):
        release.scale(obj, 5)

    def shows_in(self, obj):
        return obj["spec"]["replicas"] == 5


class AddThenTakeOut:
    def perform(self, release, obj):
        release.patch(obj, ADD_PROXY)
        release.patch(obj, Put("spec.egress", obj["spec"]["egress"]))

    def shows_in(self, obj):
        return not ADD_PROXY.shows_in(obj)


@dataclass
class Row:
    title: str
    letters: str
    make: Callable            # From a name to the object.
    patch: object             # An edit, or an object with perform() and shows_in().
    chart: object = None      # The new chart's edit to the object.
    shipped: bool = True      # Whether the old chart has the object.
    targeted: bool = True     # Whether the new chart has it.
    survivor: tuple = ("patch-survives", "patch-adopted")  # How S may be reported; None stands for no finding.
    batch: Batch = Batch.UPDATES


DNS = {"ports": [{"protocol": "UDP", "port": 53}]}
DATABASE = allow("to", "database", 5432)
PROXY = allow("to", "results-proxy", 8888)
METRICS = allow("to", "metrics", 9090)
ADD_PROXY = Append("spec.egress", PROXY)
ADD_INGRESS = Append("spec.ingress", allow("from", "monitor", 9100))
ADD_ENV = Put(f"{WEB}.env[name=DEBUG]", {"name": "DEBUG", "value": "1"})
SET_MODE = Put("data.mode", "slow")
LABEL, NOTE, TOLERATIONS = "metadata.labels.team", 'metadata.annotations["example.test/note"]', f"{POD}.tolerations"
ADOPTED = ("patch-adopted",)
CONFIG = "listen 80\nworkers 2\nlog info\ntimeout 30\n"
READ_PODS, READ_SERVICES = grant(["get"], ["pods"]), grant(["get"], ["services"])


def having(make, *edits):
    return lambda name: edited(make(name), *edits)


def egress(name):
    return network_policy(name, egress=[DNS, DATABASE])


def ingress(rules):
    return lambda name: network_policy(name, ingress=rules)


def tolerate(key):
    return Put(TOLERATIONS, [{"key": key, "operator": "Exists"}])


def cluster_role(name):
    return role(name, READ_PODS, kind="ClusterRole")


def in_second_namespace(name):
    return edited(config_map(name), Put("metadata.namespace", "default"))


def both(title, alone, changed, make, patch, chart, **options):
    """The two variants of a row: the new chart leaves the patched field alone, or changes it."""
    return [Row(title, alone, make, patch, **options),
            Row(f"{title}, and the chart changes that field", changed, make, patch, chart, **options)]


NETWORK_POLICIES = [
    Row("egress rule added", "RCR", egress, ADD_PROXY),
    Row("egress rule removed", "RCR", egress, Put("spec.egress", [DNS])),
    Row("policyTypes changed", "RCR", lambda name: network_policy(name, ingress=None, egress=[DNS]),
        Put("spec.policyTypes", ["Egress"])),
    Row("egress key removed", "RRR", egress, Drop("spec.egress")),
    Row("rule added, and the chart has exactly that list", "SSS", egress, ADD_PROXY, ADD_PROXY, survivor=ADOPTED),
    Row("rule added, and the chart has it without protocol", "SCS", egress, ADD_PROXY,
        Append("spec.egress", allow("to", "results-proxy", 8888, protocol=None)), survivor=ADOPTED),
    Row("rule added, and the chart has it and one more", "SCS", egress, ADD_PROXY,
        Put("spec.egress", [DNS, METRICS, PROXY, DATABASE]), survivor=ADOPTED),
    Row("rule added, and the chart drops egress", "RSS", egress, ADD_PROXY, Drop("spec.egress")),
    *both("rule added and taken out again", "SSS", "SCS", egress, AddThenTakeOut(), Append("spec.egress", METRICS),
          survivor=(None,)),
    Row("rule added to an empty ingress list", "RCR", ingress([]), ADD_INGRESS),
    Row("allow-all added to an empty ingress list", "RCR", ingress([]), Put("spec.ingress", [{}])),
    *both("rule added where ingress is omitted", "SSS", "RCR", ingress(None), ADD_INGRESS,
          Append("spec.ingress", allow("from", "gateway", 443))),
    Row("label added to podSelector", "SCR", egress, Put("spec.podSelector.matchLabels.tier", "batch")),
]

ADDITIONS = [
    *both("label added", "SSS", "RCR", config_map, Put(LABEL, "ops"), Put(LABEL, "dev")),
    *both("annotation added", "SSS", "RCR", config_map, Put(NOTE, "mine"), Put(NOTE, "theirs")),
    *both("first toleration added", "SSS", "RCR", deployment, tolerate("gpu"), tolerate("spot")),
    Row("env var added", "SSS", deployment, ADD_ENV),
    Row("sidecar added", "SSS", deployment,
        Put(f"{POD}.containers[name=tap]", {"name": "tap", "image": "registry.example/tap:1.0"})),
    Row("ConfigMap key added", "SSS", config_map, Put("data.extra", "yes")),
    Row("Service port added", "SSS", service, Append("spec.ports", {"name": "admin", "port": 81})),
    Row("env var added, and the chart drops env", "RSS", deployment, ADD_ENV, Drop(f"{WEB}.env")),
]

CHANGES = [
    Row("env var removed", "RRR", deployment, Drop(f"{WEB}.env[name=LEVEL]")),
    Row("chart-set label changed", "RCR", having(config_map, Put(LABEL, "dev")), Put(LABEL, "ops")),
    Row("env changed", "RCR", deployment, Put(f"{WEB}.env[name=MODE].value", "slow")),
    Row("image changed", "RCR", deployment, Put(f"{WEB}.image", "registry.example/web:1.0-hotfix")),
    Row("args changed", "RCR", deployment, Put(f"{WEB}.args", ["--port=81"])),
    Row("limit changed", "RCR", deployment, Put(f"{WEB}.resources.limits.memory", "8Gi")),
    Row("replicas changed", "RCR", having(deployment, Put("spec.replicas", 2)), Put("spec.replicas", 5)),
    Row("data changed", "RCR", config_map, SET_MODE),
    Row("env value changed to valueFrom", "EEE", deployment,
        Put(f"{WEB}.env[name=MODE]", {"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}})),
    Row("Secret shipped as stringData changed", "RRR", lambda name: secret(name, stringData={"key": "shipped-key"}),
        Put("data.key", "cGF0Y2hlZC1rZXk=")),
    # The server records no manager for a first scaling, so a harmless one may go unreported.
    *both("scaled where replicas is omitted", "SSS", "RRR", deployment, Scale(), Put("spec.replicas", 2),
          survivor=("patch-survives", None)),
    *both("custom resource field changed", "SCR", "RCR", widget, Put("spec.size", 5), Put("spec.size", 2)),
    Row("CronJob suspended where the chart says false", "RCR", having(cron_job, Put("spec.suspend", False)),
        Put("spec.suspend", True)),
    Row("cluster-scoped object changed", "RCR", cluster_role, Append("rules", READ_SERVICES)),
    Row("object in a second namespace changed", "RCR", in_second_namespace, SET_MODE),
    Row("1G raised to 1Gi", "RCR", having(deployment, Put(f"{WEB}.resources.limits.memory", "1G")),
        Put(f"{WEB}.resources.limits.memory", "1Gi")),
]

ADOPTIONS = [
    Row("limit lowered, and the chart follows", "SSS", deployment, Put(f"{WEB}.resources.limits.memory", "4Gi"),
        Put(f"{WEB}.resources.limits.memory", "4Gi"), survivor=ADOPTED),
    Row("argument added, and the chart has it and one more", "SCS", deployment, Append(f"{WEB}.args", "--retry"),
        Put(f"{WEB}.args", ["--port=80", "--quiet", "--retry"]), survivor=ADOPTED),
    Row("argument added, and the chart adds another", "RCR", deployment, Append(f"{WEB}.args", "--retry"),
        Append(f"{WEB}.args", "--quiet")),
    Row("Role rule added, and the chart has it and one more", "SCS", lambda name: role(name, READ_PODS),
        Append("rules", READ_SERVICES), Put("rules", [grant(["list"], ["events"]), READ_PODS, READ_SERVICES]),
        survivor=ADOPTED),
]


class SetLine:
    """Changes one line of a multi-line string."""

    def perform(self, release, obj):
        release.patch(obj, Put("data.conf", CONFIG.replace("workers 2", "workers 8")))

    def shows_in(self, obj):
        return "workers 8" in obj["data"]["conf"]


LINES = [
    Row("line changed, and the chart changes it and another", "SCS", lambda name: config_map(name, conf=CONFIG),
        SetLine(), Put("data.conf", CONFIG.replace("workers 2", "workers 8").replace("30", "60")), survivor=ADOPTED),
    Row("line changed, and the chart changes only another", "RCR", lambda name: config_map(name, conf=CONFIG),
        SetLine(), Put("data.conf", CONFIG.replace("30", "60"))),
]

KEEP = Put('metadata.annotations["helm.sh/resource-policy"]', "keep")
HOOK = Put('metadata.annotations["helm.sh/hook"]', "pre-install,pre-upgrade")

WHOLE_OBJECTS = [
    Row("object deleted", "RRR", config_map, Delete(), batch=Batch.CLEAN),
    Row("patched object dropped from the chart", "RRR", config_map, SET_MODE, targeted=False, batch=Batch.CLEAN),
    Row("object marked keep by hand, dropped from the chart", "SSS", config_map, KEEP, targeted=False,
        batch=Batch.CLEAN),
    Row("patched object that the chart marked keep, dropped", "SSS", having(config_map, KEEP), SET_MODE,
        targeted=False, batch=Batch.CLEAN),
    Row("hook object patched", "RRR", having(config_map, HOOK), SET_MODE, batch=Batch.CLEAN),
    Row("hand-made object that the chart also names", "EEE", config_map, CreateByHand(), shipped=False,
        batch=Batch.OWNERSHIP),
]

ROWS = NETWORK_POLICIES + ADDITIONS + CHANGES + ADOPTIONS + LINES + WHOLE_OBJECTS
