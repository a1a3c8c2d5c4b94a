"""Random changes to a chart. None says whether it does harm: only the observer decides that.

A change edits `case.new`, and returns the object that it was about, if there is one.
"""

import copy
import random

from harness import objects
from harness.edits import Append, Drop, Put, edited, field
from harness.harm import claim
from harness.objects import POD, WEB

from . import releases
from .releases import BROKEN, HOOK, KEEP, ROUTES, WORKLOADS, name_of, of_kind

CLAIM = "PersistentVolumeClaim"
AUTOSCALER = "HorizontalPodAutoscaler"
CRD = "CustomResourceDefinition"
DATA_VOLUME = f"{POD}.volumes[name=data]"
DATA_MOUNT = f"{WEB}.volumeMounts[name=data]"
HTTP_PORT = "spec.ports[name=http]"
RETENTION = "spec.persistentVolumeClaimRetentionPolicy"
WIDGET_FIELDS = "spec.versions[name=v1].schema.openAPIV3Schema.properties.spec.properties"

MILD, RISKY = [], []


class DoesNotApply(Exception):
    pass


def among(pool, weight=1):
    def register(change):
        pool.extend([change] * weight)
        return change
    return register


def require(condition):
    if not condition:
        raise DoesNotApply


def pick(dice, case, *kinds, where=lambda obj: True):
    """Each kind that is there has the same chance, however many objects it has."""
    found = [obj for obj in of_kind(case.new, *kinds) if not name_of(obj).startswith(BROKEN) and where(obj)]
    require(found)
    return dice.choice(of_kind(found, dice.choice(sorted({obj["kind"] for obj in found}))))


def having(path):
    return lambda obj: field(obj, path)


def change(obj, *edits):
    for edit in edits:
        edit.apply(obj)
    return obj


def replace(node, old, new):
    """Each value within node that equals `old`."""
    for key, value in list(node.items() if isinstance(node, dict) else enumerate(node)):
        if value == old:
            node[key] = new
        elif isinstance(value, (dict, list)):
            replace(value, old, new)


def rename_throughout(case, obj):
    replace(case.new, name_of(obj), f"{name_of(obj)}-v2")
    return obj


def drop(case, obj):
    case.new.remove(obj)
    return obj


def installed(case, obj):
    """The same object in the old chart."""
    found = [old for old in of_kind(case.old, obj["kind"]) if name_of(old) == name_of(obj)]
    require(found)
    return found[0]


def ingress_paths(ingress):
    return ingress["spec"]["rules"][0]["http"]["paths"]


def first_port(workload):
    return field(workload, f"{WEB}.ports")[0]


# Any object

@among(MILD, 5)
def rename_with_all_that_names_it(dice, case):
    return rename_throughout(case, pick(dice, case, "Deployment", "Service", "ConfigMap", "Secret", "ServiceAccount",
                                        AUTOSCALER, "Bucket", "Monitor", *ROUTES))


@among(RISKY, 3)
def rename_a_keeper_of_data(dice, case):
    return rename_throughout(case, pick(dice, case, CLAIM, "StatefulSet", "Database"))


@among(RISKY, 3)
def rename_alone(dice, case):
    obj = pick(dice, case, "Service", "ConfigMap", "Secret", "ServiceAccount", CLAIM, *WORKLOADS)
    return change(obj, Put("metadata.name", f"{name_of(obj)}-v2"))


@among(RISKY, 6)
def drop_an_object(dice, case):
    return drop(case, pick(dice, case, "Service", "ConfigMap", "Secret", "ServiceAccount", CLAIM, *WORKLOADS, *ROUTES))


@among(RISKY, 3)
def drop_a_custom_resource_or_a_container(dice, case):
    return drop(case, pick(dice, case, "Database", "Bucket", CRD, "Namespace"))


@among(MILD, 2)
def drop_an_accessory(dice, case):
    return drop(case, pick(dice, case, "Monitor", AUTOSCALER, "Job", "ResourceQuota"))


@among(MILD)
def drop_what_helm_leaves_behind(dice, case):
    return drop(case, pick(dice, case, CLAIM, "ConfigMap", "Secret", where=having("metadata.annotations")))


@among(MILD)
def drop_or_touch_what_is_broken(dice, case):
    found = [obj for obj in case.new if name_of(obj).startswith(BROKEN)]
    require(found)
    obj = dice.choice(found)
    if obj["kind"] == "Deployment" and dice.random() < 0.7:
        return change(obj, Put(f"{WEB}.image", "registry.example/web:1.1"))
    return drop(case, obj)


@among(MILD, 2)
def drop_a_part(dice, case):
    obj = pick(dice, case, *WORKLOADS)
    case.new = [other for other in case.new if name_of(other).split("-")[0] != name_of(obj).split("-")[0]]
    return obj


@among(RISKY)
def drop_everything(dice, case):
    case.new = of_kind(case.new, "Namespace")


@among(MILD)
def add_a_part(dice, case):
    releases.add_part(dice, copy.deepcopy(case), case.new, "cache")  # The neighbours that it would bring never come.
    return of_kind(case.new, *WORKLOADS)[-1]


# Hooks

@among(MILD)
def add_a_hook(dice, case):
    case.new.append(releases.hook_job("extra-check", dice.choice(["pre-upgrade", "post-upgrade"])))


@among(RISKY, 2)
def turn_into_a_hook(dice, case):
    obj = pick(dice, case, "ConfigMap", "Secret", "Service", "Deployment", where=lambda obj: not field(obj, HOOK))
    return change(obj, Put(HOOK, dice.choice(["pre-upgrade", "post-upgrade"])))


@among(RISKY)
def delete_a_hook_when_it_succeeds(dice, case):
    return change(pick(dice, case, "ConfigMap", "Secret", where=having(HOOK)),
                  Put('metadata.annotations["helm.sh/hook-delete-policy"]', "before-hook-creation,hook-succeeded"))


@among(RISKY, 2)
def run_a_lasting_hook_again(dice, case):
    obj = pick(dice, case, CLAIM, "Deployment", "Service", "Database", "Bucket",
               where=lambda obj: obj["kind"] != CLAIM or name_of(obj) == "extra-claim")  # Helm waits for one in use.
    change(installed(case, obj), Put(HOOK, "post-install,post-upgrade"))
    return change(obj, Put(HOOK, "post-install,post-upgrade"))


# Data

@among(RISKY, 4)
def put_the_data_path_elsewhere(dice, case):
    obj = pick(dice, case, *WORKLOADS, where=having(DATA_MOUNT))
    source = dice.choice([{"emptyDir": {}}, {"hostPath": {"path": "/srv/other"}},
                          {"persistentVolumeClaim": {"claimName": "extra-fresh"}}])
    if "persistentVolumeClaim" in source:
        case.new.append(edited(claim("extra-fresh")))
    if field(obj, DATA_VOLUME):
        change(obj, Drop(DATA_VOLUME))
    return change(obj, Append(f"{POD}.volumes", {"name": "other", **source}), Put(f"{DATA_MOUNT}.name", "other"))


@among(RISKY)
def unmount_the_data(dice, case):
    return change(pick(dice, case, *WORKLOADS, where=having(DATA_MOUNT)), Drop(DATA_MOUNT))


@among(MILD)
def mount_the_data_at_another_path(dice, case):
    return change(pick(dice, case, *WORKLOADS, where=having(DATA_MOUNT)), Put(f"{DATA_MOUNT}.mountPath", "/var/data"))


@among(MILD)
def rename_a_volume(dice, case):
    return change(pick(dice, case, *WORKLOADS, where=lambda obj: field(obj, DATA_VOLUME) and field(obj, DATA_MOUNT)),
                  Put(f"{DATA_VOLUME}.name", "store"), Put(f"{DATA_MOUNT}.name", "store"))


@among(MILD)
def resize_or_keep_a_claim(dice, case):
    sizes = [Put("spec.resources.requests.storage", size) for size in ("30Gi", "30Gi", "10Gi")]
    return change(pick(dice, case, CLAIM), dice.choice([KEEP, *sizes]))


@among(MILD)
def change_the_retention_policy(dice, case):
    return change(pick(dice, case, "StatefulSet", where=having("spec.volumeClaimTemplates")),
                  Put(f"{RETENTION}.{dice.choice(['whenDeleted', 'whenScaled'])}", dice.choice(["Retain", "Delete"])))


@among(RISKY, 3)
def shrink_a_stateful_set(dice, case):
    obj = pick(dice, case, "StatefulSet", where=lambda obj: obj["spec"].get("replicas", 0) > 1)
    if dice.random() < 0.4:
        change(obj, Put(f"{RETENTION}.whenScaled", dice.choice(["Retain", "Delete"])))
    return change(obj, Put("spec.replicas", 1))


@among(RISKY, 2)
def drop_a_field_of_a_definition(dice, case):
    return change(pick(dice, case, CRD), Drop(f"{WIDGET_FIELDS}.{dice.choice(['size', 'size', 'colour'])}"))


# Services

@among(RISKY, 2)
def select_other_pods(dice, case):
    obj = pick(dice, case, "Service")
    if dice.random() < 0.5:
        case.new.append(edited(releases.workload("idle", replicas=0), Drop(f"{WEB}.ports")))
    return change(obj, Put("spec.selector", {"app": "idle-pods"}))


@among(RISKY, 2)
def relabel_the_pods_alone(dice, case):
    return change(pick(dice, case, *WORKLOADS), Put("spec.template.metadata.labels.tier", "other"))


@among(MILD)
def relabel_the_pods_and_their_services(dice, case):
    obj = pick(dice, case, *WORKLOADS)
    replace(case.new, field(obj, "spec.template.metadata.labels.tier"), "renamed")
    return obj


@among(RISKY, 3)
def change_a_named_port_of_the_pods_alone(dice, case):
    """Endpoints cannot show whether a program listens, so a port that a Service knows by its number stays."""
    require(all(field(service, f"{HTTP_PORT}.targetPort") != 8080 for service in of_kind(case.new, "Service")))
    obj = pick(dice, case, *WORKLOADS, where=having(f"{WEB}.ports"))
    port, way = first_port(obj), dice.choice(["name", "protocol", "init container", "sidecar"])
    if way == "name":
        port["name"] = "renamed"
    elif way == "protocol":
        port["protocol"] = "UDP"
    else:
        field(obj, f"{WEB}.ports").remove(port)
        change(obj, Append(f"{POD}.initContainers", {
            "name": "proxy", "image": "registry.example/proxy:1.0", "ports": [port],
            "resources": releases.resources(0), **({"restartPolicy": "Always"} if way == "sidecar" else {})}))
    return obj


@among(MILD, 2)
def change_a_port_of_the_pods_and_their_services(dice, case):
    obj = pick(dice, case, *WORKLOADS, where=having(f"{WEB}.ports"))
    replace(case.new, *dice.choice([(first_port(obj)["name"], "serve"), (8080, 8081)]))
    return obj


@among(RISKY, 2)
def change_a_port_of_a_service_alone(dice, case):
    return change(pick(dice, case, "Service", where=lambda obj: field(obj, HTTP_PORT) and "peers" not in name_of(obj)),
                  dice.choice([Put(f"{HTTP_PORT}.port", 81), Put(f"{HTTP_PORT}.name", "plain"),
                               Put(f"{HTTP_PORT}.targetPort", "typo")]))


@among(MILD)
def change_the_ports_of_services_and_their_routes(dice, case):
    require(of_kind(case.new, *ROUTES))
    replace(case.new, *dice.choice([(80, 8000), ("http", "plain")]))


@among(RISKY, 2)
def drop_a_port_of_a_service(dice, case):
    obj = pick(dice, case, "Service", where=lambda obj: len(obj["spec"]["ports"]) > 1)
    obj["spec"]["ports"].pop(dice.randrange(2))
    return obj


@among(RISKY, 3)
def expose_a_service_less(dice, case):
    obj = pick(dice, case, "Service", where=lambda obj: obj["spec"].get("type") in ("NodePort", "LoadBalancer"))
    lesser = ["ClusterIP", "NodePort"] if obj["spec"]["type"] == "LoadBalancer" else ["ClusterIP"]
    return change(obj, Put("spec.type", dice.choice(lesser)))


@among(MILD)
def expose_a_service_more(dice, case):
    obj = pick(dice, case, "Service", where=lambda obj: obj["spec"].get("type") in ("ClusterIP", "NodePort"))
    return change(obj, Put("spec.type", "NodePort" if obj["spec"]["type"] == "ClusterIP" else "LoadBalancer"))


# Routes

@among(RISKY, 2)
def change_a_host(dice, case):
    obj = pick(dice, case, *ROUTES)
    replace(obj, (obj["spec"].get("hostnames") or [obj["spec"]["rules"][0]["host"]])[0], f"other.{case.domain}")
    return obj


@among(RISKY, 3)
def narrow_the_paths(dice, case):
    obj = pick(dice, case, *ROUTES)
    paths = ingress_paths(obj) if obj["kind"] == "Ingress" else obj["spec"]["rules"]
    if len(paths) > 1:
        paths.pop(dice.randrange(2))
    else:
        replace(obj, "Prefix" if obj["kind"] == "Ingress" else "PathPrefix", "Exact")
    return obj


@among(MILD)
def widen_a_path(dice, case):
    obj = pick(dice, case, "Ingress")
    ingress_paths(obj)[0]["path"] = "/"
    return obj


@among(RISKY)
def mistype_a_backend(dice, case):
    obj = pick(dice, case, *ROUTES)
    backend = (ingress_paths(obj)[0]["backend"]["service"] if obj["kind"] == "Ingress"
               else obj["spec"]["rules"][0]["backendRefs"][0])
    backend["name"] = "typo"
    return obj


@among(MILD, 2)
def replace_an_ingress_with_an_http_route(dice, case):
    obj = drop(case, pick(dice, case, "Ingress"))
    paths = ingress_paths(obj)
    case.new.append(releases.http_route(name_of(obj), obj["spec"]["rules"][0]["host"], [path["path"] for path in paths],
                                        paths[0]["backend"]["service"]["name"]))
    return obj


# Replicas

@among(MILD, 2)
def state_another_number(dice, case):
    obj = pick(dice, case, *WORKLOADS, where=having("spec.replicas"))
    return change(obj, Put("spec.replicas", 1 if obj["spec"]["replicas"] > 1 else 2))


@among(RISKY)
def state_no_replicas(dice, case):
    return change(pick(dice, case, *WORKLOADS, where=having("spec.replicas")), Put("spec.replicas", 0))


@among(RISKY, 2)
def stop_stating_the_number(dice, case):
    obj = pick(dice, case, *WORKLOADS, where=having("spec.replicas"))
    if dice.random() < 0.5:
        case.new.append(releases.autoscaler(obj))
    return change(obj, Drop("spec.replicas"))


@among(RISKY, 2)
def replace_an_autoscaler_with_a_number(dice, case):
    target = drop(case, pick(dice, case, AUTOSCALER))["spec"]["scaleTargetRef"]["name"]
    return change(pick(dice, case, *WORKLOADS, where=lambda obj: name_of(obj) == target),
                  Put("spec.replicas", dice.choice([1, 2, releases.LOAD])))


@among(RISKY, 2)
def force_the_upgrade(dice, case):
    require(case.helm == 3 and (of_kind(case.new, AUTOSCALER) or dice.random() < 0.2))
    case.flags.append("--force")


# Pods

@among(MILD, 2)
def change_the_image_or_a_variable(dice, case):
    return change(pick(dice, case, *WORKLOADS), dice.choice([
        Put(f"{WEB}.image", "registry.example/web:1.1"), Put(f"{WEB}.env[name=MODE].value", "safe")]))


@among(MILD)
def turn_a_deployment_into_a_stateful_set(dice, case):
    return change(pick(dice, case, "Deployment"), Put("kind", "StatefulSet"))


@among(MILD)
def ask_for_a_node_that_is_yet_to_come(dice, case):
    return change(pick(dice, case, *WORKLOADS), Put(f"{POD}.nodeSelector", {"pool": case.domain}))


@among(RISKY, 3)
def ask_for_far_more(dice, case):
    require(of_kind(case.new + case.neighbours, "LimitRange", "ResourceQuota"))
    return change(pick(dice, case, *WORKLOADS), dice.choice([
        Put(f"{WEB}.resources.requests.cpu", "16"), Put(f"{WEB}.resources.limits.memory", "16Gi")]))


@among(RISKY, 2)
def bring_a_strict_limit(dice, case):
    case.new.append(dice.choice([releases.limit_range("extra-limits", "64Mi"),
                                 releases.quota("extra-budget", {"requests.cpu": "50m"})]))
    return change_the_image_or_a_variable(dice, case) if dice.random() < 0.7 else None


@among(MILD)
def bring_a_generous_limit(dice, case):
    case.new.append(dice.choice([releases.limit_range("extra-ceiling", "2Gi"),
                                 releases.quota("extra-allowance", {"requests.cpu": "8"})]))
    return change_the_image_or_a_variable(dice, case)


@among(RISKY, 2)
def enforce_pod_security(dice, case):
    change(pick(dice, case, "Namespace"),
           Put('metadata.labels["pod-security.kubernetes.io/enforce"]', dice.choice(["baseline", "restricted"])))
    return change_the_image_or_a_variable(dice, case)


@among(RISKY, 2)
def name_what_does_not_exist(dice, case):
    return change(pick(dice, case, *WORKLOADS), dice.choice([
        *(Put(f"{POD}.{key}", "typo") for key in ("serviceAccountName", "runtimeClassName", "priorityClassName")),
        *(Put(f"{WEB}.env[name=PASSWORD]", releases.password_from("typo", optional=is_optional))
          for is_optional in (False, True))]))


@among(RISKY)
def rename_a_key(dice, case):
    obj = pick(dice, case, "Secret", where=having("data.password"))
    return change(obj, Put("data.passphrase", obj["data"]["password"]), Drop("data.password"))


@among(RISKY)
def change_an_immutable_field(dice, case):
    obj = pick(dice, case, *WORKLOADS)
    return change(obj, Put("spec.selector.matchLabels", field(obj, "spec.template.metadata.labels")))


@among(MILD)
def add_a_config_map(dice, case):
    case.new.append(objects.config_map("extra-notes"))


# Cases

def changed(dice, case, edit):
    """A copy of the case with that change, or None if it does not apply."""
    case = copy.deepcopy(case)
    try:
        obj = edit(dice, case)
    except DoesNotApply:
        return None
    case.changes.append(edit.__name__.replace("_", " ") + (f" ({obj['kind']} {name_of(obj)})" if obj else ""))
    return case


def random_case(seed):
    """The first change is drawn before the release, so that one which seldom applies is tried as often as any."""
    dice = random.Random(seed)
    first, case = dice.choice(RISKY if dice.random() < 0.6 else MILD), None
    while case is None:
        case = changed(dice, releases.random_release(dice, seed), first)
    for edit in dict.fromkeys(dice.choices(MILD, k=dice.choice([0, 0, 1, 2]))):
        case = (edit is not first and changed(dice, case, edit)) or case
    if dice.random() < 0.25:
        releases.add_tight_quota(dice, case)
    return case
