"""A run asks for what its job needs, counted in requests, and takes no answer from an earlier run."""

import base64
import gzip
import json
import os

import pytest

from harness import objects
from harness.edits import Append, Put, edited
from harness.outage import POLICY, install_patched
from harness.program import program
from harness.servers import encode, serving_folder
from harness.tools import run, tool, wait_until


def freezing_settings(namespace):
    """An admission policy that refuses any write to one ConfigMap. Without --force, Helm would send none."""
    group = "admissionregistration.k8s.io/v1"
    return [objects.resource(group, "ValidatingAdmissionPolicy", namespace, spec={
                "matchConstraints": {"resourceRules": [
                    {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["configmaps"]}]},
                "validations": [{"expression": "object.metadata.name != 'settings'", "message": "it is frozen"}]}),
            objects.resource(group, "ValidatingAdmissionPolicyBinding", namespace, spec={
                "policyName": namespace, "validationActions": ["Deny"],
                "matchResources": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}})]


def test_a_quiet_reconcile_sees_a_new_admission_policy_at_once(release):
    settings = objects.config_map("settings")
    release.install(settings, release.upgrader(flags="--reuse-values --force"))
    assert [release.reconcile().verdict for _ in range(2)] == ["permit"] * 2

    policy, binding = map(release.api.create, freezing_settings(release.namespace))
    wait_until(lambda: "frozen" in release.shell(
        f"{tool('kubectl')} -n {release.namespace} label configmap settings a=b --dry-run=server", check=False).stderr,
        "the policy to be in effect")
    assert release.reconcile().finding("upgrade-fails", "settings") and release.paused
    assert "frozen" in release.upgrade("--reuse-values", "--force", check=False).stderr

    for obj in binding, policy:
        release.api.delete(obj)
    wait_until(lambda: release.upgrade("--reuse-values", "--force", check=False).returncode == 0, "the policy to go")
    assert release.reconcile().verdict == "permit"


def test_a_quiet_reconcile_sees_a_version_in_an_index_that_kept_its_date(release):
    release.install(POLICY, release.upgrader())
    index = release.repository.folder / "index.yaml"
    with serving_folder(release.repository.folder) as url:
        for version in "1.0.0", "1.1.0":
            if version != release.newest:
                release.publish(version, POLICY, release.cron_job)
            os.utime(index, (0, 0))
            assert release.reconcile("--repo", url)["chart"]["target"] == version


def test_a_quiet_reconcile_asks_at_most_twice_about_an_object(release):
    web = edited(objects.deployment("web"), Put(f"{objects.WEB}.resources.limits.cpu", "1000m"))
    release.install(POLICY, web, *(objects.config_map(f"config{n}") for n in range(27)),
                    *(objects.service(f"s{n}") for n in range(20)), release.upgrader())
    release.reconcile()
    with release.cluster.audit() as events:
        assert release.reconcile().verdict == "permit"

    print(len(events), "requests;", sum("dryRun=" in event["requestURI"] for event in events), "dry-runs")
    assert len(events) <= 2 * 50 + 30


def test_policies_are_read_only_where_a_changed_connection_reaches(release):
    install_patched(release)
    other = release.cluster.new_namespace()
    release.api.merge(objects.namespace(other), {"metadata": {"labels": {"tier": other}}})

    def read_in(*peers):
        release.patch(POLICY, Put("spec.egress", POLICY["spec"]["egress"]),
                      Append("spec.egress", {"to": list(peers), "ports": [{"port": 8888}]}))
        with release.cluster.audit() as events:
            assert release.plan().finding("patch-reverted")
        return {event["objectRef"].get("namespace", "all") for event in events
                if event["verb"] == "list" and event["objectRef"]["resource"] == "networkpolicies"}

    assert read_in({"podSelector": {}}, {"ipBlock": {"cidr": "10.0.0.0/8"}}) == {release.namespace}
    for label in ("kubernetes.io/metadata.name", "tier"):
        assert read_in({"namespaceSelector": {"matchLabels": {label: other}}}) == {release.namespace, other}
    assert read_in({"namespaceSelector": {}}) == read_in() == {"all"}


@pytest.mark.parametrize("line, lines", [("# " + "x" * 97 + "\n", 600_000), ("- a\n", 1_000_000)],
                         ids=["bytes", "values"])
def test_a_manifest_beyond_the_limits_pauses_within_little_memory(release, line, lines):
    release.install(POLICY, release.upgrader())
    record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(
        release.live(release.record(1), "data.release")))))
    record["manifest"] += "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: large}\nlist:\n" + line * lines
    packed = gzip.compress(json.dumps(record, separators=(",", ":")).encode(), 1)
    release.patch(release.record(1), Put("data.release", encode(base64.b64encode(packed))))

    done = run("prlimit", f"--data={256 << 20}", program(), "reconcile", "-n", release.namespace, env=release.env,
               check=False)

    assert done.returncode == 1 and "more than driftgate can check" in done.stdout, done
    assert release.paused
