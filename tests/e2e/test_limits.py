"""Input beyond each stated limit is refused by name. Most of it is endless or a bomb, so reading it all would show."""

import base64
import contextlib
import gzip
import http.server
import io
import tarfile

import pytest

from harness.edits import Put
from harness.outage import POLICY
from harness.servers import encode, serving

MIB = 1 << 20
CHART = b"{apiVersion: v2, name: app, version: 1.1.0}"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture
def installed(release):
    release.install(POLICY)
    return release


@contextlib.contextmanager
def endless_server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(OSError):
                while True:
                    self.wfile.write(b" " * MIB)

        def log_message(self, *_):
            pass

    with serving(Handler) as port:
        yield f"http://127.0.0.1:{port}"


def archive_of(files, padding=0):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, content in {"Chart.yaml": CHART, **files}.items():
            entry = tarfile.TarInfo(f"app/{path}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue() + bytes(padding), 1)


def nested_archives(depth):
    return archive_of({"charts/inner.tgz": nested_archives(depth - 1)} if depth else {})


def publish_archive(release, content):
    path = release.repository.archive("app", "1.1.0")
    path.write_bytes(content)
    release.repository.add(path, "app", "1.1.0")


def test_an_endless_index(installed):
    with endless_server() as url:
        assert "larger than 256 MiB" in installed.plan("--repo", url).why_unknown()


def test_an_endless_archive(installed):
    publish_archive(installed, b"")
    with endless_server() as url:
        installed.repository.entries["app"][-1]["urls"] = [f"{url}/app.tgz"]
        installed.repository.write_index()
        assert "larger than 32 MiB" in installed.plan().why_unknown()


def test_an_endless_answer_of_the_api_server(release):
    with endless_server() as url:
        kubeconfig = release.cluster.write_kubeconfig(server=url)
        assert "larger than 128 MiB" in release.plan("--kubeconfig", kubeconfig).why_unknown()


@pytest.mark.parametrize("make, refusal", [
    (lambda: archive_of({"zeros": bytes(101 * MIB)}), "more than 100 MiB"),
    (lambda: archive_of(dict.fromkeys((f"charts/{n}.tgz" for n in range(100)), archive_of({}, 30 * MIB))),
     "more than 100 MiB"),
    (lambda: nested_archives(11), "more than 10 deep"),
    (lambda: archive_of({"values.yaml": ALIAS_BOMB.encode()}), "aliases expand to more than 16 MiB"),
    (lambda: archive_of({"values.yaml": b"a: " + b"[" * 100_000}), "more than 200 levels"),
], ids=["bomb", "padding in subcharts", "subcharts", "aliases", "depth"])
def test_a_chart(installed, make, refusal):
    publish_archive(installed, make())

    assert refusal in installed.plan().why_unknown()


@pytest.mark.parametrize("make, refusal", [
    (lambda: bytes(65 * MIB), "more than 64 MiB"),
    (lambda: b'{"config": ' + b"[" * 1_000_000 + b"]" * 1_000_000 + b"}", "more than 200 levels"),
], ids=["bomb", "depth"])
def test_a_release_record(installed, make, refusal):
    installed.patch(installed.record(1), Put("data.release", encode(base64.b64encode(gzip.compress(make())))))

    assert refusal in installed.plan().why_unknown()
