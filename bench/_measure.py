"""What the benchmarks of plans share: a generated chart, and the time and memory of a run."""

import contextlib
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

MAKERS = [objects.deployment, objects.service, objects.config_map, objects.service_account, objects.cron_job,
          lambda name: objects.secret(name, stringData={"key": f"{name}-value"}),
          lambda name: objects.role(name, objects.grant(["get"], ["pods"]))]
WIDTH = 52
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


def megabytes(command, env, output=subprocess.DEVNULL):
    """Peak resident memory: alone, and with the helm processes that it runs at the time."""
    process = subprocess.Popen(command, env=env, stdout=output, stderr=subprocess.DEVNULL)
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
    print(f"{label:{WIDTH}}{elapsed:7.2f} s{alone:6.0f} MiB{together:6.0f} MiB with helm", flush=True)
    return elapsed


def own_processor_time(label, release, runs=3):
    """Of driftgate alone, without Helm and the server. A process that has ended keeps that until it is waited for."""
    times = []
    for _ in range(runs):
        process = subprocess.Popen([program(), "--plan", "-n", release.namespace], env=release.env,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
        assert process.wait() in (0, 2)
        times.append((int(user) + int(system)) / os.sysconf("SC_CLK_TCK"))
    print(f"{label:{WIDTH}}{min(times):7.2f} s of driftgate's own processor time", flush=True)
    return min(times)


def parts(count):
    return [MAKERS[n % len(MAKERS)](f"part{n}") for n in range(count)]


def install(release, size):
    """Every object carries the chart's version, so every object changes with it."""
    chart = [POLICY, release.upgrader(), *parts(size - 2)]
    chart = [edited(obj, VERSION_LABEL) for obj in chart]
    release.install(*chart)
    release.patch(POLICY, OPEN_PROXY)
    return chart


@contextlib.contextmanager
def releases(running=running_cluster):
    """Yields a function that gives a new release, each time in the same throwaway cluster."""
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        cluster = stack.enter_context(running(Path(tempfile.mkdtemp(dir=scratch))))
        yield lambda: stack.enter_context(new_release(cluster, Path(tempfile.mkdtemp(dir=scratch))))


def run_cases(cases):
    """Those named on the command line, or all, each in a cluster of its own."""
    for case in cases:
        if case.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with releases() as new:
                case(new)
