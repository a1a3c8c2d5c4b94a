"""A throwaway etcd and kube-apiserver on loopback, and the identities that sign in to it."""

import contextlib
import itertools
import json
import os
from pathlib import Path

import yaml

from . import objects
from .api import Api
from .tools import BIN, ROOT, environment, run, tool, wait_until

WRITE_VERBS = {"create", "update", "patch", "delete", "deletecollection"}
# Reviews are questions sent by POST; the server stores nothing for them.
REVIEW_GROUPS = {"authorization.k8s.io", "authentication.k8s.io"}


def cluster_script(command, folder, *arguments, check=True):
    env = {**os.environ, "DRIFTGATE_TOOLS": str(BIN.parent), "KUBECONFIG": str(folder / "kubeconfig")}
    return run(ROOT / "scripts" / "cluster", command, folder, *arguments, env=env, check=check)


@contextlib.contextmanager
def running_cluster(folder, controllers=None):
    try:
        cluster_script("up", folder, *(["--controllers", controllers] if controllers else []))
        yield Cluster(folder)
    finally:
        cluster_script("down", folder, check=False)


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.kubeconfig = self.folder / "kubeconfig"
        self.ca_file = self.folder / "ca.crt"
        config = yaml.safe_load(self.kubeconfig.read_text())
        self.server = config["clusters"][0]["cluster"]["server"]
        self.token = config["users"][0]["user"]["token"]
        self.api = Api(self.server, self.ca_file, self.token)
        self.env = environment(self.folder / "home", self.kubeconfig)
        (self.folder / "home").mkdir(exist_ok=True)
        self._numbers = itertools.count(1)

    def start_controllers(self, controllers):
        cluster_script("controllers", self.folder, controllers)

    def new_namespace(self):
        name = f"lab{next(self._numbers)}"
        self.api.create(objects.namespace(name))
        return name

    def kubectl(self, *arguments, stdin=""):
        return run(tool("kubectl"), *arguments, env=self.env, stdin=stdin)

    def define(self, crd):
        """Creates a CustomResourceDefinition unless it is there, and waits until its kind is served."""
        if self.api.get(crd) is None:
            self.api.create(crd)
        self.wait_for_schema(crd)

    def wait_for_schema(self, crd):
        group = f"apis/{crd['spec']['group']}/{crd['spec']['versions'][0]['name']}"
        wait_until(lambda: self.api.request("GET", f"/{group}", missing_ok=True), f"{group} to be served")
        wait_until(lambda: group in self.api.request("GET", "/openapi/v3")["paths"], f"the schema of {group}")

    def token_for(self, account, namespace):
        path = self.api.path(objects.service_account(account), namespace)
        return self.api.request("POST", f"{path}/token", {"spec": {}})["status"]["token"]

    def write_kubeconfig(self, user=None, **cluster):
        """A kubeconfig for `user` (default: the administrator); `cluster` replaces the server or its CA."""
        trust = {} if "certificate-authority-data" in cluster else {"certificate-authority": str(self.ca_file)}
        path = self.folder / f"kubeconfig-{next(self._numbers)}"
        path.touch(mode=0o600)
        path.write_text(yaml.safe_dump({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": self.server, **trust, **cluster}}],
            "users": [{"name": "test", "user": user or {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))
        return path

    def kubeconfig_for(self, account, namespace):
        return self.write_kubeconfig({"token": self.token_for(account, namespace)})

    @contextlib.contextmanager
    def audit(self):
        """Yields a list that, after the block, holds the audit events of the clients' requests within it."""
        log = self.folder / "audit.log"
        start, events = log.stat().st_size, []
        yield events
        with log.open("rb") as file:
            file.seek(start)
            lines = file.read().split(b"\n")[:-1]
        events += [event for event in map(json.loads, lines)
                   if event["user"].get("username") != "system:apiserver"
                   and not event.get("userAgent", "").startswith("kube-controller-manager")]


def real_writes(events):
    """(verb, resource, name) of each audited request that could have changed something."""
    return [(event["verb"], event["objectRef"]["resource"], event["objectRef"].get("name"))
            for event in events
            if event["verb"] in WRITE_VERBS and "dryRun=All" not in event["requestURI"]
            and event["objectRef"].get("apiGroup") not in REVIEW_GROUPS]
