"""Not knowing is never a permit: exit code 1, a report on standard output, a cause and a cure."""

import base64
import gzip

import pytest

from harness import objects
from harness.edits import Drop, Put
from harness.outage import POLICY
from harness.servers import dead_port, encode


def sign_in_with(release, *grants):
    for obj in (objects.service_account("limited"), objects.role("limited", *grants),
                objects.role_binding("limited", "limited", release.namespace)):
        release.create(obj)
    release.env["KUBECONFIG"] = str(release.cluster.kubeconfig_for("limited", release.namespace))


def test_an_unreachable_server_is_named(release):
    with dead_port() as port:
        plan = release.plan("--kubeconfig", release.cluster.write_kubeconfig(server=f"https://127.0.0.1:{port}"))

    assert f"127.0.0.1:{port}" in plan.why_unknown()


def test_a_missing_kubeconfig_is_named(release):
    assert "no-such-file" in release.plan("--kubeconfig", release.folder / "no-such-file").why_unknown()


@pytest.mark.parametrize("readable, refused", [
    (["cronjobs", "jobs", "configmaps", "networkpolicies"], "secrets"),
    (["cronjobs", "jobs", "configmaps", "secrets"], "networkpolicies"),
])
def test_a_missing_right_to_read_is_named(release, readable, refused):
    release.install(POLICY)
    sign_in_with(release, objects.grant(["get", "list", "patch"], readable, ["*"]))

    assert refused in release.plan().why_unknown()


def test_an_account_that_may_only_read_gets_no_permit(release):
    release.install(POLICY)
    release.publish("1.1.0", objects.network_policy("worker", egress=[{}]))
    sign_in_with(release, objects.grant(["get", "list"], ["*"], ["*"]))

    plan = release.plan()

    assert plan.verdict != "permit" and plan.code != 0, plan
    assert "patch" in plan.stdout and "networkpolicies" in plan.stdout


def test_a_reconcile_that_may_not_pause_fails(release):
    release.install(POLICY)
    release.create(release.upgrader())
    release.patch(POLICY, Put("spec.egress", [{}]))
    sign_in_with(release, objects.grant(["*"], ["*"], ["", "networking.k8s.io"]),
                 objects.grant(["get", "list"], ["*"], ["batch"]))

    outcome = release.reconcile()

    assert outcome.code == 1 and "cronjobs" in outcome.output, outcome
    assert not release.paused


def test_a_missing_release_is_named(release):
    why = release.plan("--release", "absent").why_unknown()

    assert "absent" in why and release.namespace in why


def test_a_missing_helm_program_is_named(release):
    release.install(POLICY, release.upgrader())
    release.publish("1.1.0", POLICY, release.cron_job)

    assert "no-such-helm" in release.plan("--helm", release.folder / "no-such-helm").why_unknown()
    assert "--helm" in release.plan(env={"PATH": str(release.folder)}).why_unknown()


@pytest.mark.parametrize("damage", [
    Drop("data.release"),
    Put("data.release", encode(b"*** not base64 ***")),
    Put("data.release", encode(base64.b64encode(gzip.compress(b'{"name": "app"}' * 50)[:-12]))),
    Put("data.release", encode(base64.b64encode(gzip.compress(b'{"name": ')))),
    Put("data.release", encode(base64.b64encode(gzip.compress(b'{"version": "one", "info": []}')))),
], ids=["empty", "not base64", "cut short", "not JSON", "wrong shape"])
def test_a_damaged_release_record_is_named(release, damage):
    release.install(POLICY)
    release.patch(release.record(1), damage)

    assert "sh.helm.release.v1.app.v1" in release.plan().why_unknown()


def test_an_unreachable_repository_is_named(release):
    release.install(POLICY)

    with dead_port() as port:
        plan = release.plan("--repo", f"http://127.0.0.1:{port}")

    assert f"127.0.0.1:{port}" in plan.why_unknown()


@pytest.mark.parametrize("file, content, named", [
    ("index.yaml", None, "index.yaml"),
    ("index.yaml", "<html>Sign in to the network</html>", "index"),
    ("index.yaml", "{apiVersion: v1, entries: {}}", "app"),
    ("app-1.1.0.tgz", None, "app-1.1.0.tgz"),
], ids=["no index", "not an index", "no such chart", "no archive"])
def test_a_broken_repository_is_unknown(release, file, content, named):
    release.install(POLICY)
    release.publish("1.1.0", POLICY)
    (release.repository.folder / file).unlink()
    if content:
        (release.repository.folder / file).write_text(content)

    assert named in release.plan().why_unknown()
