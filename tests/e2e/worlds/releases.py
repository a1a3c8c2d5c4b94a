"""Small random releases, with their neighbours.

No two objects share a name, and each name begins with that of its part. So a change can rename an object together with
all that names it, or drop a part whole.
"""

import copy
import json
from dataclasses import dataclass, field

from harness import objects
from harness.edits import Append, Drop, Put, edited
from harness.harm import STORAGE, claim
from harness.objects import POD, WEB

from .kinds import custom

PARTS = ["shop", "db", "queue"]
BROKEN = "stale"  # The part that does not work even before the upgrade.
WORKLOADS = ("Deployment", "StatefulSet")
ROUTES = ("Ingress", "HTTPRoute")
MILLICORES = 100  # What each pod of a workload asks for.
LOAD = 3  # The number at which an autoscaler keeps its workload.
HOOK = 'metadata.annotations["helm.sh/hook"]'
KEEP = Put('metadata.annotations["helm.sh/resource-policy"]', "keep")


@dataclass
class Case:
    seed: int
    old: list = field(default_factory=list)  # The objects of the installed chart.
    new: list = field(default_factory=list)
    neighbours: list = field(default_factory=list)
    helm: int = 3
    flags: list = field(default_factory=list)
    changes: list = field(default_factory=list)  # In words.

    @property
    def domain(self):
        """For what must differ between the cases of one cluster."""
        return f"case{self.seed}.example"

    def __str__(self):
        return f"seed {self.seed}, Helm {self.helm}: {'; '.join(self.changes)}"

    def listing(self):
        """An object a line: the installed chart, with what the new one removes and adds; then the neighbours."""
        marked = [*((" " if obj in self.new else "-", obj) for obj in self.old),
                  *(("+", obj) for obj in self.new if obj not in self.old),
                  *(("neighbour", obj) for obj in self.neighbours)]
        return "\n".join(f"{mark} {json.dumps(obj)}" for mark, obj in marked) + "\n"


def of_kind(chart, *kinds):
    return [obj for obj in chart if obj["kind"] in kinds]


def name_of(obj):
    return obj["metadata"]["name"]


# Objects

def resources(millicores):
    return {"requests": {"cpu": f"{millicores}m"}, "limits": {"memory": "256Mi"}}


def workload(part, replicas=1):
    labels = {"app": f"{part}-pods", "tier": f"{part}-tier"}
    return edited(objects.deployment(part), Put("spec.replicas", replicas),
                  Put("spec.selector.matchLabels", {"app": labels["app"]}),
                  Put("spec.template.metadata.labels", labels), Put(f"{WEB}.resources", resources(MILLICORES)),
                  Put(f"{WEB}.ports", [{"name": f"{part}-http", "containerPort": 8080}]))


def service(name, selector, target, kind="ClusterIP"):
    return objects.resource("v1", "Service", name, spec={
        **({"clusterIP": "None"} if kind == "headless" else {"type": kind}),
        "selector": selector, "ports": [{"name": "http", "port": 80, "targetPort": target}]})


def ingress(name, host, paths, backend, port):
    rules = [{"path": path, "pathType": "Prefix", "backend": {"service": {"name": backend, "port": dict(port)}}}
             for path in paths]
    return objects.resource("networking.k8s.io/v1", "Ingress", name, spec={
        "ingressClassName": "stand-in", "rules": [{"host": host, "http": {"paths": rules}}]})


def http_route(name, host, paths, backend, port=80):
    return custom("HTTPRoute", name, parentRefs=[{"name": "stand-in", "namespace": "default"}], hostnames=[host],
                  rules=[{"matches": [{"path": {"type": "PathPrefix", "value": path}}],
                          "backendRefs": [{"name": backend, "port": port}]} for path in paths])


def autoscaler(target):
    return objects.resource("autoscaling/v2", "HorizontalPodAutoscaler", f"{name_of(target)}-scaler", spec={
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": target["kind"], "name": name_of(target)},
        "minReplicas": 1, "maxReplicas": LOAD + 2})


def hook_job(name, events):
    """It asks for no CPU, so that a full quota has room for it."""
    return edited(objects.job(name, backoffLimit=0), Put(HOOK, events),
                  Put(f"{POD}.containers[name=run].resources", resources(0)))


def quota(name, hard):
    return objects.resource("v1", "ResourceQuota", name, spec={"hard": hard})


def limit_range(name, memory):
    return objects.resource("v1", "LimitRange", name,
                            spec={"limits": [{"type": "Container", "max": {"memory": memory}}]})


def mount(owner, name, source, **options):
    """A source of None leaves the volume to a claim template."""
    if source is not None:
        Append(f"{POD}.volumes", {"name": name, **source}).apply(owner)
    Append(f"{WEB}.volumeMounts", {"name": name, "mountPath": f"/{name}", **options}).apply(owner)


def password_from(secret, **options):
    return {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": secret, "key": "password", **options}}}


# Parts

def add_part(dice, case, chart, part):
    """A workload, and some of what may surround one."""
    owner = workload(part, dice.choice([1, 1, 2]))
    chart.append(owner)
    if dice.random() < 0.35:
        make_stateful(dice, chart, owner, part)
    elif dice.random() < 0.5:
        add_data(dice, case, chart, owner, part)
    if dice.random() < 0.2:
        Drop("spec.replicas").apply(owner)
        (chart if dice.random() < 0.8 else case.neighbours).append(autoscaler(owner))
    if dice.random() < 0.7:
        add_traffic(dice, case, chart, owner, part)
    add_references(dice, case, chart, owner, part)


def make_stateful(dice, chart, owner, part):
    owner["kind"] = "StatefulSet"
    owner["spec"] |= {"serviceName": f"{part}-peers", "podManagementPolicy": "Parallel"}
    chart.append(service(f"{part}-peers", {"app": f"{part}-pods"}, f"{part}-http", "headless"))
    if dice.random() < 0.8:
        owner["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": copy.deepcopy(STORAGE)}]
        mount(owner, "data", None)
        if dice.random() < 0.7:
            owner["spec"]["persistentVolumeClaimRetentionPolicy"] = {
                when: dice.choice(["Retain", "Delete"]) for when in ("whenDeleted", "whenScaled")}


def add_data(dice, case, chart, owner, part):
    where = dice.choice(["claim", "claim", "kept claim", "neighbour's claim", "host", "share", "read-only host"])
    if where.endswith("claim"):
        (case.neighbours if where == "neighbour's claim" else chart).append(
            edited(claim(f"{part}-data"), *([KEEP] if where == "kept claim" else [])))
        mount(owner, "data", {"persistentVolumeClaim": {"claimName": f"{part}-data"}})
    elif where == "share":
        mount(owner, "data", {"nfs": {"server": "files.example", "path": f"/{part}"}})
    else:
        mount(owner, "data", {"hostPath": {"path": f"/srv/{part}"}}, **({} if where == "host" else {"readOnly": True}))


def add_traffic(dice, case, chart, owner, part):
    labels, name = owner["spec"]["template"]["metadata"]["labels"], f"{part}-service"
    kind = dice.choice(["ClusterIP", "ClusterIP", "ClusterIP", "headless", "NodePort", "LoadBalancer"])
    front = service(name, dice.choice([dict(labels), {"app": labels["app"]}]),
                    dice.choice([f"{part}-http", f"{part}-http", 8080]), kind)
    if dice.random() < 0.3:
        Append(f"{WEB}.ports", {"name": f"{part}-admin", "containerPort": 9090}).apply(owner)
        Append("spec.ports", {"name": "admin", "port": 90, "targetPort": f"{part}-admin"}).apply(front)
    chart.append(front)

    host = f"{dice.choice([part, 'www'])}.{case.domain}"
    paths = [f"/{part}", *dice.choice([[], [], [f"/{part}/api"], [f"/api/{part}"]])]
    home = chart if dice.random() < 0.8 else case.neighbours
    way = dice.choice([None, "Ingress", "Ingress", "HTTPRoute"])
    if way == "HTTPRoute":
        home.append(http_route(f"{part}-route", host, paths, name))
    elif way == "Ingress":
        home.append(ingress(f"{part}-route", host, paths, name, dice.choice([{"number": 80}, {"name": "http"}])))
        if dice.random() < 0.3:
            home[-1]["spec"]["tls"] = [{"hosts": [host], "secretName": f"{part}-tls"}]
            chart.append(objects.secret(f"{part}-tls", type="kubernetes.io/tls", data={"tls.crt": "", "tls.key": ""}))
    if dice.random() < 0.15:
        case.neighbours.append(service(f"{part}-alias", dict(labels), f"{part}-http"))


def add_references(dice, case, chart, owner, part):
    def optional():
        return {"optional": True} if dice.random() < 0.3 else {}

    def sometimes_hook(obj):
        return edited(obj, Put(HOOK, "pre-install,pre-upgrade")) if dice.random() < 0.2 else obj

    if dice.random() < 0.35:
        chart.append(sometimes_hook(objects.config_map(f"{part}-config")))
        if dice.random() < 0.5:
            mount(owner, "config", {"configMap": {"name": f"{part}-config", **optional()}})
        else:
            Append(f"{WEB}.envFrom", {"configMapRef": {"name": f"{part}-config", **optional()}}).apply(owner)
    if dice.random() < 0.35:
        chart.append(sometimes_hook(objects.secret(f"{part}-login", data={"password": "czNjcjN0LXcwcmQ="})))
        Append(f"{WEB}.env", password_from(f"{part}-login", **optional())).apply(owner)
        reader = dice.choice([None, None, "neighbour", "hook"])
        if reader == "neighbour":
            case.neighbours.append(edited(workload(f"{part}-client"), Drop(f"{WEB}.ports"),
                                          Append(f"{WEB}.env", password_from(f"{part}-login"))))
        elif reader == "hook":
            chart.append(edited(hook_job(f"{part}-migrate", dice.choice(["pre-upgrade", "post-upgrade"])),
                                Append(f"{POD}.containers[name=run].env", password_from(f"{part}-login"))))
    if dice.random() < 0.2:
        chart.append(objects.service_account(f"{part}-account"))
        Put(f"{POD}.serviceAccountName", f"{part}-account").apply(owner)


def broken_objects(case):
    return [service(f"{BROKEN}-service", {"app": "nobody"}, 8080),
            ingress(f"{BROKEN}-route", f"{BROKEN}.{case.domain}", ["/"], "nowhere", {"number": 80}),
            edited(workload(BROKEN), Append(f"{WEB}.env", password_from("missing")))]


def random_release(dice, seed):
    case = Case(seed, helm=dice.choice([3, 3, 4]))
    for part in PARTS[:dice.choice([1, 1, 1, 2, 2, 2, 2, 3])]:
        add_part(dice, case, case.old, part)
    extras = [(0.2, custom("Database", "extra-database", storage={"size": "1Gi"})),
              (0.2, custom("Bucket", "extra-bucket", region="north")),
              (0.2, custom("Monitor", "extra-monitor", interval="30s")),
              (0.1, edited(claim("extra-claim"))), (0.1, quota("extra-quota", {"requests.cpu": "8"})),
              (0.1, objects.namespace("{{ .Release.Namespace }}")),
              *((0.1, obj) for obj in broken_objects(case))]
    case.old += [obj for chance, obj in extras if dice.random() < chance]
    if dice.random() < 0.2:
        case.neighbours.append(limit_range("house-limits", "1Gi"))
    if dice.random() < 0.1:
        case.old.append(objects.widget_definition(case.domain))
        if dice.random() < 0.8:
            case.neighbours.append(objects.widget("knob", case.domain, size=1))
    case.new = copy.deepcopy(case.old)
    return case


def add_tight_quota(dice, case):
    """It has room for the pods of either chart but for no more, or for no Service beyond today's."""
    def pods(chart):
        return sum(obj["spec"].get("replicas", LOAD) for obj in of_kind(chart + case.neighbours, *WORKLOADS))

    room = [{"requests.cpu": f"{max(pods(case.old), pods(case.new)) * MILLICORES}m"}] * 3
    services = {"services": str(len(of_kind(case.old + case.neighbours, "Service")))}
    case.neighbours.append(quota("house-quota", dice.choice([*room, services])))
