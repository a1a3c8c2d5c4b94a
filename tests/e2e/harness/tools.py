"""Where the programs are, and how to run one in an environment that knows only the test's cluster."""

import functools
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("DRIFTGATE_TOOLS", ROOT / ".tools")).resolve() / "bin"
DRIFTGATE = Path(os.environ.get("DRIFTGATE", ROOT / "build" / "driftgate")).resolve()
TIMEOUT_SECONDS = 120


def tool(name):
    path = BIN / name
    assert path.exists(), f"{path} is missing: run scripts/tools"
    return path


def environment(home, kubeconfig):
    """Built from nothing, so that no proxy, Helm setting or kubeconfig of the developer's leaks in."""
    return {"PATH": f"{BIN}:/usr/bin:/bin", "HOME": str(home), "KUBECONFIG": str(kubeconfig), "LC_ALL": "C.UTF-8"}


def run(*command, env=None, check=True, stdin=""):
    command = [str(word) for word in command]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert not check or done.returncode == 0, f"{' '.join(command)} exited {done.returncode}\n{done.stderr}"
    return done


@functools.cache
def helm_version(major):
    """The installed release of that major, such as "3.16.4"."""
    return run(tool(f"helm{major}"), "version", "--template", "{{.Version}}").stdout.lstrip("v").split("+")[0]


def wait_until(condition, what, seconds=30):
    """Returns the first true result of condition()."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return result
