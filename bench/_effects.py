"""What an upgrade really did, from the objects before and after it. Shares no code with driftgate."""

from typing import Any, Iterator, NamedTuple

Json = dict[str, Any]

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
MISSED_IF_DELETED = ("PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition", "Namespace", "Service",
                     *WORKLOADS)
BOOKKEEPING = ("resourceVersion", "generation", "managedFields", "uid", "creationTimestamp")
# The server counts a DaemonSet's templates here.
TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"


class Key(NamedTuple):
    """Without the API version: one object may be served under several."""
    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


Objects = dict[Key, Json]


def key_of(api_version: str, kind: str, metadata: Json) -> Key:
    return Key(api_version.rpartition("/")[0], kind, metadata.get("namespace") or "", metadata["name"])


def content(obj: Json) -> Json:
    metadata = {name: value for name, value in obj["metadata"].items() if name not in BOOKKEEPING}
    metadata["annotations"] = {name: value for name, value in metadata.get("annotations", {}).items()
                               if name != TEMPLATE_GENERATION}
    return {**obj, "metadata": metadata, "status": None}


def differing_paths(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted(old.keys() | new.keys()):
            yield from differing_paths(old.get(name), new.get(name), f"{path}.{name}" if path else name)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (one, other) in enumerate(zip(old, new)):
            yield from differing_paths(one, other, f"{path}[{index}]")
    elif old != new:
        yield path


def in_manifest(obj: Json | None) -> bool:
    """Helm marks the objects of a manifest, but not hooks, its own records or what is in crds/."""
    return obj is not None and "meta.helm.sh/release-name" in obj["metadata"].get("annotations", {})


def real_changes(before: Objects, after: Objects) -> dict[Key, str]:
    changes = {}
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if not in_manifest(old) and not in_manifest(new):
            continue
        if old is None:
            changes[key] = "create"
        elif new is None:
            changes[key] = "delete"
        elif content(old) != content(new):
            changes[key] = "update"
    return changes


def mismatches(reported: list[Json], before: Objects, after: Objects) -> list[str]:
    """Where a report's `changes` differ from what happened."""
    real, lines = real_changes(before, after), []
    said: dict[Key, str] = {}
    for entry in reported:
        key = key_of(entry["object"]["apiVersion"], entry["object"]["kind"], entry["object"])
        if key in said:
            lines.append(f"{key}: listed twice")
        said[key] = entry["change"]
    for key in sorted(said.keys() | real.keys()):
        if said.get(key) != real.get(key):
            line = f"{key}: predicted {said.get(key, 'no change')}, really {real.get(key, 'no change')}"
            if real.get(key) == "update":
                line += f" of {', '.join(list(differing_paths(content(before[key]), content(after[key])))[:3])}"
            lines.append(line)
    return lines


def is_backed(key: Key, objects: Objects) -> bool:
    selector = objects[key]["spec"].get("selector")
    return bool(selector) and any(
        selector.items() <= obj["spec"]["template"]["metadata"].get("labels", {}).items()
        for other, obj in objects.items() if other.kind in WORKLOADS and other.namespace == key.namespace)


def signs_of_harm(before: Objects, after: Objects) -> Iterator[str]:
    """Wider than driftgate's rules on purpose: each is a reason to read a permit, and not yet proof against it."""
    for key, old in sorted(before.items()):
        if not in_manifest(old):
            continue
        new = after.get(key)
        if new is None:
            if key.kind in MISSED_IF_DELETED:
                yield f"{key} was deleted"
        elif key.kind == "Secret":
            was, now = old.get("data", {}), new.get("data", {})
            if changed := [name for name in was if name in now and was[name] != now[name]]:
                yield f"{key} has another {', '.join(changed)}"
        elif key.kind in WORKLOADS and new["spec"].get("replicas", 0) < old["spec"].get("replicas", 0):
            yield f"{key} went from {old['spec']['replicas']} to {new['spec']['replicas']} replicas"
        elif key.kind == "Service" and is_backed(key, before) and not is_backed(key, after):
            yield f"{key} selects no workload any more"
