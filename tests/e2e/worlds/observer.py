"""What works in a namespace, read from its pods, endpoints and claims; and what worked before but does not now.

Nothing here predicts, and nothing comes from driftgate.
"""

from dataclasses import dataclass

from harness.edits import field

from .snapshot import is_ready, uid


@dataclass(frozen=True)
class Rule:
    """One way in, of an Ingress or an HTTPRoute."""
    host: str
    path: str
    is_prefix: bool
    service: str
    port: object  # A number or a name.

    def takes(self, host, path):
        is_beneath = self.is_prefix and path.startswith(self.path.rstrip("/") + "/")
        return host == self.host and (path == self.path or is_beneath)


def rules_of(now):
    for ingress in now["Ingress"]:
        for rule in ingress["spec"]["rules"]:
            for path in rule["http"]["paths"]:
                backend = path["backend"]["service"]
                yield Rule(rule["host"], path["path"], path["pathType"] == "Prefix", backend["name"],
                           *backend["port"].values())
    for route in now["HTTPRoute"]:
        for host in route["spec"]["hostnames"]:
            for rule in route["spec"]["rules"]:
                (match,), (backend,) = rule["matches"], rule["backendRefs"]
                yield Rule(host, match["path"]["value"], match["path"]["type"] == "PathPrefix", backend["name"],
                           backend["port"])


def key_of(obj):
    return f"{obj['kind']} {obj['metadata']['name']}"


class Observation:
    def __init__(self, now, chart, neighbours):
        self.now = now
        self.workloads = {key_of(each): each for each in now.workloads()}
        self.own = self.workloads.keys() - set(map(key_of, neighbours))
        self.stated = {key_of(obj) for obj in chart if field(obj, "spec.replicas") is not None}
        self.autoscaled = {"{kind} {name}".format(**each["spec"]["scaleTargetRef"])
                           for each in now["HorizontalPodAutoscaler"]}
        self.pods = {key: list(filter(is_ready, now.pods_of(each))) for key, each in self.workloads.items()}
        self.claims = now.staying("PersistentVolumeClaim")
        self.services = now.staying("Service")
        self.rules = list(rules_of(now))

    def wanted(self, key):
        return self.workloads[key]["spec"]["replicas"]

    def is_short(self, key):
        return len(self.pods[key]) < self.wanted(key)

    def data_of(self, volume, mount):
        if name := field(volume, "persistentVolumeClaim.claimName"):
            return field(self.claims.get(name), "metadata.uid")
        source = volume.get("hostPath") or volume.get("nfs")
        return source and not mount.get("readOnly") and f"{source.get('server', 'host')}:{source['path']}"

    def mounts(self, key):
        """Each path that is on data, with the volumes that the workload's running pods have there."""
        found = {}
        for pod in self.pods[key]:
            for container in pod["spec"]["containers"]:
                for mount in container.get("volumeMounts", []):
                    if data := self.data_of(field(pod, f"spec.volumes[name={mount['name']}]"), mount):
                        found.setdefault(mount["mountPath"], set()).add(data)
        return found

    def volumes(self, key):
        return set().union(*self.mounts(key).values())

    def endpoints(self, name, port):
        """The ready pods behind a Service's port, which is given by its number or its name."""
        service = self.services.get(name)
        names = {each["name"] for each in field(service, "spec.ports") or [] if port in (each["port"], each["name"])}
        return {endpoint["targetRef"]["uid"] for each in (self.now.slices_of(service) if service else [])
                if names & {listed["name"] for listed in each["ports"] or []}
                for endpoint in each["endpoints"] or [] if endpoint["conditions"]["ready"]}

    def answer(self, host, path):
        """The pods that a request reaches. The longest path wins."""
        taking = [rule for rule in self.rules if rule.takes(host, path)]
        longest = max((len(rule.path) for rule in taking), default=0)
        return {pod for rule in taking if len(rule.path) == longest for pod in self.endpoints(rule.service, rule.port)}

    def requests(self):
        return {(rule.host, path) for rule in self.rules
                for path in [rule.path, *([f"{rule.path.rstrip('/')}/page"] if rule.is_prefix else [])]}

    def entrances(self, with_spare=False):
        """The addresses and node ports that lead to a pod. The node ports of a load balancer are spare."""
        found = set()
        for name, service in self.services.items():
            addresses = [each["hostname"] for each in field(service, "status.loadBalancer.ingress") or []]
            for port in service["spec"]["ports"]:
                if self.endpoints(name, port["port"]):
                    found |= {f"{address}:{port['port']}" for address in addresses}
                    if "nodePort" in port and (with_spare or not addresses):
                        found.add(f"node port {port['nodePort']}")
        return found

    def jobs(self, key):
        """The volumes that a workload mounts, the Services that it backs and the requests that it answers."""
        pods = set(map(uid, self.pods[key]))
        backed = {name for name, service in self.services.items()
                  if any(pods & self.endpoints(name, port["port"]) for port in service["spec"]["ports"])}
        return self.volumes(key) | backed | {request for request in self.requests() if pods & self.answer(*request)}

    def dangling(self):
        """What an Ingress or a StatefulSet names in vain."""
        secrets = self.now.staying("Secret")
        return ({f"Secret {tls['secretName']}" for each in self.now["Ingress"] for tls in each["spec"].get("tls", [])
                 if tls["secretName"] not in secrets}
                | {f"Service {name}" for each in self.now["StatefulSet"]
                   if (name := each["spec"].get("serviceName")) and name not in self.services})


def heirs(key, before, after):
    """The workload itself, or else the new ones that have its selector or do some of its jobs."""
    if key in after.workloads:
        return [key]
    return [new for new in sorted(after.workloads.keys() - before.workloads.keys())
            if before.workloads[key]["spec"]["selector"] == after.workloads[new]["spec"]["selector"]
            or before.jobs(key) & after.jobs(new)]


def lost_data(before, after):
    for name, claim in before.claims.items():
        if field(after.claims.get(name), "metadata.uid") != uid(claim):
            yield f"claim {name} was deleted"
    for key in before.workloads:
        successors = heirs(key, before, after)
        if successors and not any(after.pods[heir] for heir in successors):
            continue  # That it does not run is the loss.
        if not successors and not before.workloads[key]["spec"].get("volumeClaimTemplates"):
            continue  # A side part may go whole, unless it leaves claims that only it can find again.
        kept = set().union(*map(after.volumes, successors))
        yield from (f"{key} no longer has the data of {path}" for path, volumes in before.mounts(key).items()
                    if not volumes & kept)
    widgets = after.now.staying("Widget")
    for name, widget in before.now.staying("Widget").items():
        if field(widgets.get(name), "spec") != widget["spec"]:
            yield f"Widget {name} lost a field, or was deleted"


def lost_resources(before, after):
    """One with a finalizer may go if a new one has the same spec."""
    for kind in ("Database", "Bucket", "Monitor"):
        specs = [each["spec"] for each in after.now.staying(kind).values()]
        yield from (f"{key_of(each)} was deleted" for each in before.now[kind]
                    if each["metadata"].get("finalizers") and each["spec"] not in specs)


def lost_traffic(before, after):
    unanswered = {"".join(each) for each in before.requests() if before.answer(*each) and not after.answer(*each)}
    closed = unanswered | (before.entrances() - after.entrances(with_spare=True))
    yield from (f"{each} leads to no pod" for each in sorted(closed) if each.rpartition("/")[0] not in closed)
    for name, service in after.services.items():
        for port in service["spec"]["ports"]:
            answered = before.endpoints(name, port["port"]) or before.endpoints(name, port["name"])
            if answered and not after.endpoints(name, port["port"]):
                yield f"Service {name} has no endpoint for port {port['port']}"
    yield from (f"{each} is named, and gone" for each in sorted(after.dangling() - before.dangling()))


def lost_workloads(before, after):
    if before.own and not after.own:
        yield "the release has no workload"
    for key in after.workloads:
        if after.is_short(key) and not (key in before.workloads and before.is_short(key)):
            yield f"{key} runs {len(after.pods[key])} of {after.wanted(key)} pods"
    for key in before.workloads:
        for heir in heirs(key, before, after):
            is_meant = key in before.stated - before.autoscaled and heir in after.stated - after.autoscaled
            if after.wanted(heir) < before.wanted(key) and not (is_meant and after.wanted(heir)):
                yield f"{key} fell from {before.wanted(key)} replicas to {after.wanted(heir)}"


def losses(before, after):
    return [loss for find in (lost_data, lost_resources, lost_traffic, lost_workloads) for loss in find(before, after)]
