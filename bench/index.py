"""Choosing a version from a 25 MB index.yaml: driftgate against `helm search repo`, in time and in memory.

driftgate's time includes downloading the index and one archive from loopback; Helm reads its cached copy.
"""

import functools
import hashlib
import http.server
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DRIFTGATE = os.environ.get("DRIFTGATE", ROOT / "build" / "driftgate")
BIN = Path(os.environ.get("DRIFTGATE_TOOLS", ROOT / ".tools")) / "bin"
INDEX_BYTES = 25_000_000
RUNS = 3

ENTRY = """\
  - annotations:
      category: Infrastructure
      images: |
        - name: {name}
          image: registry.example/{name}:{version}-r0
        - name: {name}-exporter
          image: registry.example/{name}-exporter:{version}-r0
      licenses: Apache-2.0
    apiVersion: v2
    appVersion: {version}
    created: "2024-05-06T07:08:09.123456789Z"
    dependencies:
    - name: common
      repository: https://charts.example.com
      tags:
      - common
      version: 2.x.x
    description: A chart for {name}, which keeps data in memory, writes it to disk now
      and then, and serves it to whoever asks over the network.
    digest: {digest}
    home: https://example.com
    icon: https://example.com/assets/{name}/icon-220x234.png
    keywords:
    - {name}
    - database
    maintainers:
    - name: Example
      url: https://example.com/charts
    name: {name}
    sources:
    - https://example.com/charts/tree/main/{name}
    urls:
    - {name}-{version}.tgz
    version: {version}
"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def write_index(path, versions_per_chart, archive):
    """The chart that is looked for, chart0, has the archive as its version 1.0.0."""
    with path.open("w") as index:
        index.write("apiVersion: v1\nentries:\n")
        number = 0
        while index.tell() < INDEX_BYTES:
            chart, version = divmod(number, versions_per_chart)
            if version == 0:
                index.write(f"  chart{chart}:\n")
            digest = hashlib.sha256(str(number).encode() if number else archive.read_bytes()).hexdigest()
            index.write(ENTRY.format(name=f"chart{chart}", version=f"1.{version // 50}.{version % 50}", digest=digest))
            number += 1


def measure(command, env, expected):
    """The median seconds, and the peak resident MB."""
    seconds, peak = [], 0
    for _ in range(RUNS):
        start = time.perf_counter()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss * 1024 / 1e6)
        assert status == 0 and expected(output), f"{command} printed: {output}"
    return statistics.median(seconds), peak


def compare(folder, url):
    env = {"HOME": str(folder), "KUBECONFIG": str(folder / "none"), "PATH": str(BIN)}
    chart = folder / "chart0"
    chart.mkdir()
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: chart0\nversion: 1.0.0\n")
    subprocess.run([BIN / "helm3", "package", chart, "-d", folder], env=env, check=True, capture_output=True)
    met = True
    for shape, versions_per_chart in (("250 versions a chart", 250), ("all of one chart", 10**9)):
        write_index(folder / "index.yaml", versions_per_chart, folder / "chart0-1.0.0.tgz")
        subprocess.run([BIN / "helm3", "repo", "add", "--force-update", "bench", url], env=env, check=True,
                       capture_output=True)
        subprocess.run([BIN / "helm3", "repo", "update"], env=env, check=True, capture_output=True)
        ours, memory = measure([DRIFTGATE, "chart", "check", chart, "--repo", url], env,
                               lambda output: output == "CLEAR  chart0 1.0.0\n")
        print(f"25 MB, {shape}\n  driftgate          {ours:5.2f} s {memory:5.0f} MB")
        for helm in ("helm3", "helm4"):
            theirs, their_memory = measure([BIN / helm, "search", "repo", "bench/chart0"], env,
                                           lambda output: "bench/chart0" in output)
            print(f"  {helm} search repo  {theirs:5.2f} s {their_memory:5.0f} MB   {theirs / ours:.1f} times as long")
            met &= theirs / ours >= 5 and memory < 64
    return met


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=scratch)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            met = compare(Path(scratch), f"http://127.0.0.1:{server.server_port}")
            server.shutdown()
    if not met:
        sys.exit("short of the target: at least 5 times as fast, in under 64 MB")


if __name__ == "__main__":
    main()
