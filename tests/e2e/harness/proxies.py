"""A real HTTP proxy, and plain TCP forwarders, all on loopback."""

import contextlib
import re
import select
import socket
import socketserver
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from .servers import dead_port
from .tools import wait_until


@dataclass
class Proxy:
    url: str
    log: Path

    def requests(self):
        """Such as "CONNECT 127.0.0.1:443"."""
        return re.findall(r"Request \(file descriptor \d+\): (\S+ \S+)", self.log.read_text())


@contextlib.contextmanager
def forwarding(family, host, to_port, rewrite=lambda data: data):
    """Yields a port on `host` that leads to `to_port` on 127.0.0.1."""
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", to_port)) as far:
                while source := select.select([self.request, far], [], [], 60)[0]:
                    if not (data := source[0].recv(65536)):
                        return
                    far.sendall(rewrite(data)) if source[0] is self.request else self.request.sendall(data)

    class Server(socketserver.ThreadingTCPServer):
        address_family = family
        daemon_threads = True

    with Server((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def as_origin_request(data):
    """A proxy asks its upstream for a whole URL; a file server wants the path."""
    return re.sub(rb"^(\w+) http://[^/]+", rb"\1 ", data)


@contextlib.contextmanager
def tinyproxy(folder, upstreams=None):
    """`upstreams` maps a host name to the loopback "address:port" that serves it."""
    with contextlib.ExitStack() as stack:
        with dead_port() as port:
            lines = [f"Port {port}", "Listen 127.0.0.1", "LogLevel Connect", f'LogFile "{folder}/proxy.log"']
            for name, address in (upstreams or {}).items():
                origin = stack.enter_context(
                    forwarding(socket.AF_INET, "127.0.0.1", int(address.split(":")[1]), as_origin_request))
                lines.append(f'Upstream http 127.0.0.1:{origin} "{name}"')
        (folder / "proxy.conf").write_text("\n".join(lines) + "\n")
        process = stack.enter_context(subprocess.Popen(["tinyproxy", "-d", "-c", folder / "proxy.conf"]))
        stack.callback(process.kill)

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(listens, "the proxy to listen")
        yield Proxy(f"http://127.0.0.1:{port}", folder / "proxy.log")
