"""What a control plane lacks: kubelets, nodes, volumes, load balancers, metrics and an operator."""

import contextlib
import http.client
import ipaddress
import itertools
import json
import socket
import ssl
import threading
from urllib.parse import urlsplit

from harness import objects
from harness.api import Api
from harness.edits import Put, edited, field
from harness.harm import claim
from harness.tools import wait_until

from .kinds import CUSTOM_KINDS, OPERATOR_API, custom, definition

PROVISIONER = "volumes.example"
FINALIZER = f"{OPERATOR_API}/empty-the-bucket"
ROOM = {"cpu": "1M", "memory": "1Pi", "pods": "1M"}
numbers = itertools.count(1)


def furnish(cluster):
    """Call it before the controllers start, so that the garbage collector knows the custom kinds."""
    for kind in CUSTOM_KINDS:
        cluster.api.create(definition(kind))
    cluster.api.create(edited(
        objects.resource("storage.k8s.io/v1", "StorageClass", "stand-in", provisioner=PROVISIONER,
                         allowVolumeExpansion=True),
        Put('metadata.annotations["storageclass.kubernetes.io/is-default-class"]', "true")))
    cluster.api.create(objects.resource("networking.k8s.io/v1", "IngressClass", "stand-in",
                                        spec={"controller": "routes.example/stand-in"}))
    add_node(cluster.api, "first")
    for kind in CUSTOM_KINDS:
        cluster.wait_for_schema(definition(kind))
    gateway = custom("Gateway", "stand-in", gatewayClassName="stand-in", listeners=[
        {"name": "http", "port": 80, "protocol": "HTTP", "allowedRoutes": {"namespaces": {"from": "All"}}}])
    cluster.api.request("PATCH", f"{cluster.api.path(gateway, 'default')}?fieldManager=stand-in", gateway,
                        "application/apply-patch+yaml")


def add_node(api, pool):
    node = edited(objects.resource("v1", "Node", pool), Put("metadata.labels.pool", pool), Put("status", {
        "capacity": ROOM, "allocatable": ROOM, "conditions": [{"type": "Ready", "status": "True"}]}))
    api.create(node)
    api.merge(node, {"spec": {"taints": None}})


def autoscale(api, namespace, replicas):
    """What the autoscalers do under load. Their controller does not run, so a later fall stays there to be seen."""
    for scaler in api.list("autoscaling/v2", "HorizontalPodAutoscaler", namespace):
        target = scaler["spec"]["scaleTargetRef"]
        api.merge(objects.resource(target["apiVersion"], target["kind"], target["name"]),
                  {"spec": {"replicas": replicas}}, namespace, "kube-controller-manager", "scale")
        api.merge(scaler, {"status": {"currentReplicas": replicas, "desiredReplicas": replicas}}, namespace,
                  "kube-controller-manager", "status")


def update(api, obj, patch, manager, subresource=None):
    """Fails with a conflict if the object has changed meanwhile; that change is then the next event."""
    metadata = {**patch.get("metadata", {}), "resourceVersion": obj["metadata"]["resourceVersion"]}
    api.merge(obj, {**patch, "metadata": metadata}, manager=manager, subresource=subresource)


def needs(pod):
    """(kind, reference, key or None) for all that a kubelet fetches before it starts this pod."""
    for volume in pod["spec"].get("volumes", []):
        if "configMap" in volume:
            yield "ConfigMap", volume["configMap"], None
    for container in pod["spec"]["containers"]:
        for source in container.get("envFrom", []):
            yield "ConfigMap", source["configMapRef"], None
        for variable in container.get("env", []):
            if reference := field(variable, "valueFrom.secretKeyRef"):
                yield "Secret", reference, reference["key"]


def first_missing(api, pod):
    for kind, reference, key in needs(pod):
        if not reference.get("optional"):
            found = api.get(objects.resource("v1", kind, reference["name"]), pod["metadata"]["namespace"])
            if found is None or (key and key not in found.get("data", {})):
                return f"{kind} {reference['name']}"
    return None


def run_pod(api, pod):
    metadata, spec = pod["metadata"], pod["spec"]
    if "deletionTimestamp" in metadata:
        if metadata["deletionGracePeriodSeconds"]:
            api.request("DELETE", api.path(pod), {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
    elif "nodeName" not in spec:
        if (pool := field(spec, "nodeSelector.pool")) and not api.get(objects.resource("v1", "Node", pool)):
            add_node(api, pool)
    elif "podIP" not in pod["status"]:
        missing, is_job = first_missing(api, pod), spec["restartPolicy"] == "Never"
        # The pod of a hook would wait until Helm gives up; failing it comes to the same, sooner.
        phase = ("Failed" if missing else "Succeeded") if is_job else ("Pending" if missing else "Running")
        address = str(ipaddress.ip_address("10.128.0.0") + next(numbers))
        update(api, pod, {"status": {
            "phase": phase, "podIP": address, "podIPs": [{"ip": address}], "message": missing and f"lacks {missing}",
            "conditions": [{"type": "Ready", "status": str(phase == "Running"),
                            "lastTransitionTime": metadata["creationTimestamp"]}]}}, "kubelet", "status")


def provision(api, wanted):
    metadata, spec = wanted["metadata"], wanted["spec"]
    volume = objects.resource("v1", "PersistentVolume", f"pvc-{metadata['uid']}", spec={
        "capacity": spec["resources"]["requests"], "accessModes": spec["accessModes"], "storageClassName": "stand-in",
        "persistentVolumeReclaimPolicy": "Delete", "csi": {"driver": PROVISIONER, "volumeHandle": metadata["uid"]},
        "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")}})
    if "volumeName" not in spec and field(wanted, 'metadata.annotations["volume.kubernetes.io/storage-provisioner"]'):
        api.create(edited(volume, Put('metadata.annotations["pv.kubernetes.io/provisioned-by"]', PROVISIONER)))


def balance(api, service):
    if service["spec"]["type"] == "LoadBalancer" and not field(service, "status.loadBalancer.ingress"):
        address = {"hostname": f"balancer{next(numbers)}.example"}
        update(api, service, {"status": {"loadBalancer": {"ingress": [address]}}}, "cloud-controller-manager", "status")


def keep_database(api, database):
    metadata = database["metadata"]
    owner = {"apiVersion": database["apiVersion"], "kind": "Database", "name": metadata["name"], "uid": metadata["uid"],
             "controller": True}
    api.create(edited(claim(f"database-{metadata['uid']}"), Put("metadata.ownerReferences", [owner])),
               metadata["namespace"], "operator")


def keep_bucket(api, bucket):
    finalizers = [] if "deletionTimestamp" in bucket["metadata"] else [FINALIZER]
    if finalizers != bucket["metadata"].get("finalizers", []):
        update(api, bucket, {"metadata": {"finalizers": finalizers}}, "operator")


HANDLERS = {"/api/v1/pods": run_pod, "/api/v1/persistentvolumeclaims": provision, "/api/v1/services": balance,
            f"/apis/{OPERATOR_API}/v1/databases": keep_database, f"/apis/{OPERATOR_API}/v1/buckets": keep_bucket}


def open_watch(cluster, path):
    """The socket and the stream of events, or None while the server is filling its cache."""
    connection = http.client.HTTPSConnection(urlsplit(cluster.server).netloc,
                                             context=ssl.create_default_context(cafile=cluster.ca_file))
    # With an old etcd, a watch that must start at the very newest version times out.
    connection.request("GET", f"{path}?watch=true&resourceVersion=0&timeoutSeconds=1000000",
                       headers={"Authorization": f"Bearer {cluster.token}"})
    channel, events = connection.sock, connection.getresponse()
    if events.status == 429:
        connection.close()
        return None
    assert events.status == 200, f"cannot watch {path}: {events.read()}"
    return channel, events


class Watcher(threading.Thread):
    """Hands each new or changed object of one collection to its handler."""

    def __init__(self, cluster, path, handler):
        super().__init__(daemon=True)
        self.api, self.handler, self.faults = Api(cluster.server, cluster.ca_file, cluster.token), handler, []
        self.socket, self.events = wait_until(lambda: open_watch(cluster, path), f"a watch of {path}")

    def run(self):
        with contextlib.suppress(http.client.IncompleteRead, OSError):
            for event in map(json.loads, self.events):
                assert event["type"] != "ERROR", event
                try:
                    if event["type"] != "DELETED":
                        self.handler(self.api, event["object"])
                except Exception as fault:
                    if not any(word in str(fault) for word in (": 404 ", ": 409 ", "NamespaceTerminating")):
                        self.faults.append(repr(fault))

    def stop(self):
        if not self.is_alive():
            self.faults.append(f"{self.handler.__name__} ended early")
        socket.socket.shutdown(self.socket, socket.SHUT_RDWR)  # Beneath TLS, whose state belongs to the reading thread.
        self.join()


@contextlib.contextmanager
def standing_in(cluster):
    watchers = [Watcher(cluster, path, handler) for path, handler in HANDLERS.items()]
    for watcher in watchers:
        watcher.start()
    try:
        yield
    finally:
        for watcher in watchers:
            watcher.stop()
    assert not (faults := [fault for watcher in watchers for fault in watcher.faults]), "\n".join(faults)
