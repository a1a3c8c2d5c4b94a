"""Loopback servers: a chart repository, a mutating webhook, and a port on which nothing answers."""

import base64
import contextlib
import functools
import http.server
import json
import socket
import ssl
import threading

from . import objects
from .certificates import self_signed
from .tools import wait_until


@contextlib.contextmanager
def serving(handler, tls=None):
    """Yields the port."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextlib.contextmanager
def dead_port():
    """Bound but not listening: connections are refused, and no other process can take the port meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextlib.contextmanager
def serving_folder(folder, credentials=None):
    """Yields the URL. With credentials ("user:password") the server demands basic authentication."""
    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if credentials and self.headers["Authorization"] != f"Basic {encode(credentials.encode())}":
                self.send_error(401)
            else:
                super().do_GET()

        def log_message(self, *_):
            pass

    with serving(functools.partial(Handler, directory=str(folder))) as port:
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def mutating_webhook(cluster, namespace, folder, review):
    """Admits the namespace's Deployments. review(object) returns JSON Patch operations, or a text to refuse with."""
    called = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            called.set()
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = review(question["request"]["object"])
            response = {"uid": question["request"]["uid"], "allowed": not isinstance(answer, str)}
            if isinstance(answer, str):
                response["status"] = {"message": answer}
            elif answer:
                response.update(patchType="JSONPatch", patch=encode(json.dumps(answer).encode()))
            body = json.dumps({"apiVersion": question["apiVersion"], "kind": question["kind"], "response": response})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    def in_effect():
        path = cluster.api.collection("apps/v1", "Deployment", namespace)
        cluster.api.request("POST", f"{path}?dryRun=All", objects.deployment("probe"))
        return called.is_set()

    certificate, key = self_signed(folder, "webhook")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(Handler, tls) as port:
        configuration = cluster.api.create({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": namespace},
            "webhooks": [{
                "name": "admit.example.test", "admissionReviewVersions": ["v1"], "sideEffects": "None",
                "clientConfig": {"url": f"https://127.0.0.1:{port}/", "caBundle": encode(certificate.read_bytes())},
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
                "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"],
                           "operations": ["CREATE", "UPDATE"]}]}]})
        try:
            wait_until(in_effect, "the server to call the webhook")
            yield
        finally:
            cluster.api.delete(configuration)


def encode(data):
    return base64.b64encode(data).decode()
