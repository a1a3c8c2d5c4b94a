"""The Kubernetes API over one kept-alive connection; a kubectl process per call would dominate the run time."""

import http.client
import json
import ssl
from urllib.parse import urlsplit

from .edits import edited


class Api:
    """Methods name an object by example: its apiVersion, kind, name and, if it has none, `namespace`."""

    def __init__(self, server, ca_file, token):
        self._connection = http.client.HTTPSConnection(
            urlsplit(server).netloc, context=ssl.create_default_context(cafile=ca_file), timeout=60)
        self._token = token
        self._resources = {}

    def request(self, method, path, body=None, content_type="application/json", missing_ok=False):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        payload = None if body is None else json.dumps(body).encode()
        try:
            response = self._send(method, path, payload, headers)
        except (ConnectionError, ssl.SSLEOFError):  # The server closes a connection that idles.
            self._connection.close()
            response = self._send(method, path, payload, headers)
        text = response.read().decode()
        if response.status == 404 and missing_ok:
            return None
        assert response.status < 300, f"{method} {path}: {response.status} {text}"
        return json.loads(text)

    def _send(self, method, path, payload, headers):
        self._connection.request(method, path, payload, headers)
        return self._connection.getresponse()

    def collection(self, api_version, kind, namespace=None):
        base = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        if (api_version, kind) not in self._resources:
            for resource in self.request("GET", base)["resources"]:
                if "/" not in resource["name"]:
                    self._resources[api_version, resource["kind"]] = resource
        resource = self._resources[api_version, kind]
        scope = f"/namespaces/{namespace}" if resource["namespaced"] else ""
        return f"{base}{scope}/{resource['name']}"

    def _collection_of(self, obj, namespace):
        return self.collection(obj["apiVersion"], obj["kind"], obj["metadata"].get("namespace", namespace))

    def path(self, obj, namespace=None):
        return f"{self._collection_of(obj, namespace)}/{obj['metadata']['name']}"

    def get(self, obj, namespace=None):
        """The live object, or None."""
        return self.request("GET", self.path(obj, namespace), missing_ok=True)

    def list(self, api_version, kind, namespace=None):
        items = self.request("GET", self.collection(api_version, kind, namespace))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in items]

    def create(self, obj, namespace=None, manager="kubectl-create"):
        return self.request("POST", f"{self._collection_of(obj, namespace)}?fieldManager={manager}", obj)

    def edit(self, obj, *edits, namespace=None, manager="kubectl-patch"):
        changed = edited(self.get(obj, namespace), *edits)
        return self.request("PUT", f"{self.path(obj, namespace)}?fieldManager={manager}", changed)

    def merge(self, obj, patch, namespace=None, manager="kubectl-patch", subresource=None):
        path = self.path(obj, namespace) + (f"/{subresource}" if subresource else "")
        return self.request("PATCH", f"{path}?fieldManager={manager}", patch, "application/merge-patch+json")

    def delete(self, obj, namespace=None):
        # No garbage collector runs, so an orphaning finalizer would never be taken off.
        return self.request("DELETE", f"{self.path(obj, namespace)}?propagationPolicy=Background")
