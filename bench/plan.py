"""How long a plan takes beside the same check by hand, its memory, and how both grow.

Runs on a throwaway cluster with the end-to-end harness. Each time is the best of a few runs.

To measure a chart of your own too, set DRIFTGATE_BENCH_CHART to "OLD.tgz NEW.tgz [FLAG OF HELM INSTALL...]". Its hooks
do not run, and driftgate is told to fetch from loopback whatever the chart says.
"""

import base64
import gzip
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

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
WIDTH = 42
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
    alone, together = megabytes(command, release.env)
    print(f"{label:{WIDTH}}{elapsed:7.2f} s{alone:6.0f} MB{together:6.0f} MB with helm", flush=True)
    return elapsed


def install(release, size):
    """Every object carries the chart's version, so every object changes with it."""
    chart = [POLICY, release.upgrader(), *(MAKERS[n % len(MAKERS)](f"part{n}") for n in range(size - 2))]
    chart = [edited(obj, VERSION_LABEL) for obj in chart]
    release.install(*chart)
    release.patch(POLICY, OPEN_PROXY)
    return chart


def against_the_hand(label, release, *flags):
    """`flags` are for driftgate; a values mode among them is for helm too."""
    plan = measure(label, release, "-n", release.namespace, *flags)
    helm, where = f"helm{release.helm}", f"-n {release.namespace}"
    mode = next((flag for flag in flags if flag.endswith("-values")), "--reuse-values")
    archive = release.repository.archive(release.chart, release.newest)
    render = f"{helm} upgrade {release.name} {archive} {where} {mode} --dry-run=server -o json"
    manifest = f"{sys.executable} -c 'import json, sys; print(json.load(sys.stdin)[\"manifest\"])'"
    # Objects of other namespaces are refused with -n, so the default comes from the context.
    diff = f"KUBECONFIG={kubeconfig_in(release)} kubectl diff -f -"
    check = f"{helm} get manifest {release.name} {where} | {diff}; {render} | {manifest} | {diff}"
    by_hand = seconds(["sh", "-c", check], release.env, 3, codes=(1,))
    floor = seconds(["sh", "-c", f"{render} --disable-openapi-validation"], release.env)
    print(f"{'  the same check by hand':{WIDTH}}{by_hand:7.2f} s   the plan is {by_hand / plan:.1f} times as fast")
    print(f"{'  the render alone':{WIDTH}}{floor:7.2f} s   the plan takes {plan / floor:.1f} times as long")
    return plan


def kubeconfig_in(release):
    path = release.cluster.write_kubeconfig()
    release.cluster.kubectl("config", "set-context", "test", "--namespace", release.namespace, "--kubeconfig", path)
    return path


def generated_chart(release, helm):
    release.helm = helm
    chart = install(release, 50)
    measure(f"Helm {helm}, 50 objects, nothing newer", release)
    release.publish("1.1.0", *chart)
    return against_the_hand(f"Helm {helm}, 50 objects", release)


def own_chart(release, old, new, *install_flags):
    def publish(archive):
        chart = yaml.safe_load(release.run_helm("show", "chart", archive).stdout)
        release.chart, release.newest = chart["name"], chart["version"]
        copy = Path(shutil.copy(archive, release.repository.archive(release.chart, release.newest)))
        release.repository.add(copy, release.chart, release.newest)

    publish(old)
    release.run_helm("install", release.name, old, "--no-hooks", *install_flags)
    count = release.run_helm("get", "manifest", release.name).stdout.count("\nkind:")
    flags = ["--release", release.name, "--repo", release.repository.url, "--chart", release.chart]
    measure(f"{release.chart}, {count} objects, nothing newer", release, "-n", release.namespace, *flags)
    publish(new)
    for mode in ("--reset-then-reuse-values", "--reuse-values"):
        against_the_hand(f"{release.chart}, {mode}", release, *flags, mode)


def with_hidden_default(release):
    """The worst case: the new defaults are rendered too, and a random value makes for a third render."""
    sized = objects.config_map("sized", size="{{ .Values.size }}", id="{{ uuidv4 }}")
    release.publish("1.1.0", *install(release, 49), sized, values={"size": 2})
    measure("50 objects, a hidden default", release)


def with_pods(release):
    release.publish("1.1.0", *install(release, 50))
    release.create(objects.service_account("default"))
    pod = objects.deployment("web")["spec"]["template"]
    for number in range(2000):
        release.create(edited({"apiVersion": "v1", "kind": "Pod", **pod}, Put("metadata.name", f"pod{number}")))
    measure("50 objects, beside 2,000 pods", release)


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
        release.publish("1.1.0", POLICY, release.cron_job, objects.deployment("web"))
        measure("-A, 200 releases, a newer version", release, "-A", runs=1)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        def folder(name):
            os.mkdir(Path(scratch) / name)
            return Path(scratch) / name

        with running_cluster(folder("cluster")) as cluster:
            if own := os.environ.get("DRIFTGATE_BENCH_CHART"):
                with new_release(cluster, folder("own")) as release:
                    own_chart(release, *shlex.split(own))
            with new_release(cluster, folder("small")) as release:
                small = generated_chart(release, 3)
            with new_release(cluster, folder("server-side")) as release:
                generated_chart(release, 4)
            with new_release(cluster, folder("hidden")) as release:
                with_hidden_default(release)
            with new_release(cluster, folder("large")) as release:
                release.publish("1.1.0", *install(release, 500))
                large = measure("500 objects", release, runs=2)
                print(f"ten times the objects take {large / small:.1f} times as long")
            with new_release(cluster, folder("history")) as release:
                print(f"200 revisions take {with_history(release) / small:.1f} times as long as one")
            with new_release(cluster, folder("pods")) as release:
                with_pods(release)
        with running_cluster(folder("fleet-cluster")) as cluster:
            fleet(cluster, folder("fleet"))


if __name__ == "__main__":
    main()
