"""How long a plan takes beside the same check by hand, its memory, and how both grow.

Runs on a throwaway cluster with the end-to-end harness. Each time is the best of a few runs.
"""

import base64
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "e2e"))

from harness import objects  # noqa: E402
from harness.cluster import running_cluster  # noqa: E402
from harness.edits import Put, edited  # noqa: E402
from harness.outage import OPEN_PROXY, POLICY  # noqa: E402
from harness.program import program  # noqa: E402
from harness.release import new_release  # noqa: E402
from harness.servers import encode  # noqa: E402

MAKERS = [objects.deployment, objects.service, objects.config_map, objects.service_account, objects.cron_job,
          lambda name: objects.secret(name, stringData={"key": f"{name}-value"}),
          lambda name: objects.role(name, objects.grant(["get"], ["pods"]))]
VERSION_LABEL = Put("metadata.labels.version", "v{{ .Chart.Version }}")


def peak_kib(pid):
    """Of the process and of each of its children, while they live."""
    try:
        own = next(int(line.split()[1]) for line in Path(f"/proc/{pid}/status").open() if line.startswith("VmHWM"))
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return own, sum(peak_kib(child)[0] for child in children)
    except (OSError, StopIteration):
        return 0, 0


def seconds(command, env, runs=5, codes=(0, 2)):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        assert done.returncode in codes, done.stdout + done.stderr
    return min(times)


def megabytes(command, env):
    """Peak resident memory: alone, and with the helm processes that it runs at the time."""
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    alone = together = 0
    while process.poll() is None:
        own, children = peak_kib(process.pid)
        alone, together = max(alone, own), max(together, own + children)
        time.sleep(0.002)
    return alone / 1024, together / 1024


def measure(label, release, *flags, runs=5):
    command = [program(), "--plan", *(flags or ["-n", release.namespace])]
    elapsed = seconds(command, release.env, runs)
    print(f"{label:34}{elapsed:7.2f} s" + "{:6.0f} MB{:6.0f} MB with helm".format(*megabytes(command, release.env)))
    return elapsed


def install(release, size):
    """Every object carries the chart's version, so every object changes with it."""
    chart = [POLICY, release.upgrader(), *(MAKERS[n % len(MAKERS)](f"part{n}") for n in range(size - 2))]
    chart = [edited(obj, VERSION_LABEL) for obj in chart]
    release.install(*chart)
    release.patch(POLICY, OPEN_PROXY)
    return chart


def against_the_hand(release):
    chart = install(release, 50)
    measure("50 objects, nothing newer", release)
    release.publish("1.1.0", *chart)
    plan = measure("50 objects", release)

    where = f"-n {release.namespace}"
    render = f"helm3 upgrade app {release.repository.archive('app', '1.1.0')} {where} --reuse-values --dry-run=server"
    manifest = f"{sys.executable} -c 'import json, sys; print(json.load(sys.stdin)[\"manifest\"])'"
    by_hand = seconds(["sh", "-c", f"helm3 get manifest app {where} | kubectl diff {where} -f -; "
                       f"{render} -o json | {manifest} | kubectl diff {where} -f -"], release.env, 3, codes=(1,))
    floor = seconds(["sh", "-c", f"{render} -o json --disable-openapi-validation"], release.env)
    print(f"{'the same check by hand':34}{by_hand:7.2f} s   the plan is {by_hand / plan:.1f} times as fast")
    print(f"{'the render alone':34}{floor:7.2f} s   the plan takes {plan / floor:.1f} times as long")
    return plan


def with_history(release):
    """Copies of the first record stand for 199 upgrades."""
    chart = install(release, 50)
    holder = release.live(release.record(1))
    record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(holder["data"]["release"]))))
    release.set_status(1, "superseded")
    for revision in range(2, 201):
        record["version"], record["info"]["status"] = revision, "deployed" if revision == 200 else "superseded"
        labels = {**holder["metadata"]["labels"], "version": str(revision), "status": record["info"]["status"]}
        packed = encode(base64.b64encode(gzip.compress(json.dumps(record).encode())))
        release.create(edited(release.record(revision), Put("metadata.labels", labels), Put("type", holder["type"]),
                              Put("data.release", packed)))
    release.publish("1.1.0", *chart)
    return measure("50 objects, 200 revisions", release)


def fleet(cluster, folder):
    """Small releases of one chart, with nothing newer: the state that a fleet is in nearly always."""
    with new_release(cluster, folder) as release:
        namespace = Put("spec.jobTemplate.spec.template.spec.containers[name=run].env[name=RELEASE_NAMESPACE].value",
                        "{{ .Release.Namespace }}")
        release.publish("1.0.0", POLICY, release.upgrader(namespace), objects.deployment("web"))
        times = []
        for first, count in ((0, 20), (20, 200)):
            for _ in range(first, count):
                release.namespace = cluster.new_namespace()
                release.run_helm("install", "app", release.repository.archive("app", "1.0.0"),
                                 "--disable-openapi-validation")
            times.append(measure(f"-A, {count} releases", release, "-A", runs=2))
        print(f"ten times the releases take {times[1] / times[0]:.1f} times as long")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        def folder(name):
            os.mkdir(Path(scratch) / name)
            return Path(scratch) / name

        with running_cluster(folder("cluster")) as cluster:
            with new_release(cluster, folder("small")) as release:
                small = against_the_hand(release)
            with new_release(cluster, folder("large")) as release:
                release.publish("1.1.0", *install(release, 500))
                large = measure("500 objects", release, runs=2)
                print(f"ten times the objects take {large / small:.1f} times as long")
            with new_release(cluster, folder("history")) as release:
                print(f"200 revisions take {with_history(release) / small:.1f} times as long as one")
        with running_cluster(folder("fleet-cluster")) as cluster:
            fleet(cluster, folder("fleet"))


if __name__ == "__main__":
    main()
