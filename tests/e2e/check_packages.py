"""driftgate as users install it, away from the checkout. Not in the default run: `scripts/package --test` runs it."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.outage import install_patched, publish_fix
from harness.tools import ROOT, run


def from_the_deb(folder):
    """Unpacked, not installed, to leave this machine as it is; apt still checks what it depends on."""
    package, = ROOT.glob("build/driftgate_*.deb")
    assert "libcurl" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("apt-get", "install", "--simulate", package)
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


def from_a_git_url(folder):
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "driftgate"
        run("git", "clone", ROOT.as_uri(), source)
        run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        subprocess.run(["cmake", "--build", source / "build", "--parallel", jobs], check=True)
        run("cmake", "--install", source / "build", "--prefix", folder)
    return folder


@pytest.fixture(scope="module", params=[from_the_deb, from_a_git_url])
def prefix(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("installed"))


def test_the_installed_program_holds_and_resumes_an_upgrade(prefix, release, monkeypatch):
    monkeypatch.chdir(release.folder)
    monkeypatch.setattr("harness.program.DRIFTGATE", prefix / "bin" / "driftgate")
    install_patched(release)
    assert release.plan("--policy", prefix / "share/driftgate/policies/strict.yaml").code == 2
    assert release.reconcile().code == 0 and release.paused
    publish_fix(release)
    assert release.reconcile().code == 0 and not release.paused


def test_the_installed_chart_renders(prefix, release):
    release.create(release.upgrader())
    release.run_helm("install", "driftgate", prefix / "share/driftgate/deploy/chart", "--dry-run=server",
                     "--set", "upgrader.serviceAccount=upgrader")


def test_bash_completes_a_command(prefix):
    script = """source "$1"; read -ra words < <(complete -p driftgate)
                COMP_WORDS=(driftgate rec) COMP_CWORD=1; "${words[-2]}" driftgate rec driftgate
                echo "${COMPREPLY[@]}" """
    completed = run("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/driftgate")
    assert completed.stdout.split() == ["reconcile"]


@pytest.mark.parametrize("path", ["zsh/site-functions/_driftgate", "fish/vendor_completions.d/driftgate.fish"])
def test_the_other_shells_have_completions(prefix, path):
    assert "reconcile" in (prefix / "share" / path).read_text()
