"""How long `driftgate netpol diff` takes on many policies, and how that grows."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

DRIFTGATE = os.environ.get("DRIFTGATE", Path(__file__).parent.parent / "build" / "driftgate")


def workload(number, namespace):
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": f"w{number}", "namespace": namespace},
            "spec": {"template": {"metadata": {"labels": {"app": f"w{number}", "release": "r"}}, "spec": {
                "containers": [{"name": "main", "ports": [{"name": "http", "containerPort": 8080}]}]}}}}


def policy(number, size, namespace, port):
    def peers(*offsets):
        return [{"podSelector": {"matchLabels": {"app": f"w{(number + offset) % size}"}}} for offset in offsets]

    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy",
            "metadata": {"name": f"p{number}", "namespace": namespace},
            "spec": {"podSelector": {"matchLabels": {"app": f"w{number}", "release": "r"}},
                     "ingress": [{"from": peers(-1, -2), "ports": [{"port": "http"}, {"port": 9090}]}],
                     "egress": [{"to": peers(1, 2), "ports": [{"port": port}]},
                                {"ports": [{"protocol": "UDP", "port": 53}]}]}}


def seconds(folder, size, namespaces, changed_every):
    for name, moved in (("old.json", 8080), ("new.json", 9090)):
        items = []
        for number in range(size):
            namespace = f"n{number * namespaces // size}"
            items += [workload(number, namespace),
                      policy(number, size, namespace, moved if number % changed_every == 0 else 8080)]
        (folder / name).write_text(json.dumps(items))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run([DRIFTGATE, "netpol", "diff", "old.json", "new.json"], cwd=folder, capture_output=True)
        times.append(time.perf_counter() - start)
        assert done.returncode == 2, done.stderr
    return min(times)


def main():
    print("netpol diff, best of 3, reading the files included")
    print(f"{'':42}{'1,000':>9}{'10,000':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for label, namespaces, changed_every in (("one namespace, 1% of policies changed", 1, 100),
                                                 ("one namespace, every policy changed", 1, 1),
                                                 ("50 namespaces, every policy changed", 50, 1)):
            small, large = (seconds(Path(folder), size, namespaces, changed_every) for size in (1000, 10000))
            print(f"{label:42}{small:8.2f}s{large:8.2f}s{large / small:7.1f}")


if __name__ == "__main__":
    main()
