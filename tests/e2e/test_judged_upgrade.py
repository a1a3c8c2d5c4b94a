"""Whatever changes while `driftgate upgrade` checks, Helm runs what was judged, or does not run."""

import itertools
import json
import os
import signal
import subprocess

import pytest
import yaml

from harness import objects
from harness.charts import write_chart
from harness.edits import Put
from harness.faults import faulty_api
from harness.program import driftgate, program
from harness.servers import dead_port
from harness.tools import tool, wait_until
from test_own_line import SETTINGS, VALUES, post_renderer
from test_same_as_helm import files_under

CLAIM = objects.resource("v1", "PersistentVolumeClaim", "data", spec={
    "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})


@pytest.fixture
def closed_port():
    with dead_port() as port:
        yield port


def script(release, name, text):
    path = release.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def upgrade_while(release, watched, meddle):
    """Calls meddle(n) when the nth check is over, before driftgate looks at `watched` again.

    Returns the outcome, and the number of checks."""
    reads = itertools.count(1)

    def spoil(method, path):
        if (method, path) == ("GET", release.api.path(watched, release.namespace)) and (read := next(reads)) % 2 == 0:
            meddle(read // 2)

    with faulty_api(release.cluster, release.folder) as faults:
        faults.spoil = spoil
        done = driftgate("upgrade", "--helm", tool("helm3"), *release.line(),
                         env={**release.env, "KUBECONFIG": str(faults.kubeconfig)})
    return done, done.stderr.count("checking again") + 1


def test_a_patch_that_is_made_during_the_check_holds(release):
    release.install(SETTINGS, values=VALUES)
    done, checks = upgrade_while(release, SETTINGS, lambda _: release.patch(SETTINGS, Put("data.mode", "safe")))
    assert (done.code, done.stdout, checks) == (2, "", 2), str(done)
    assert "PERMIT" not in done.stderr and (release.revision, release.live(SETTINGS, "data.mode")) == (1, "safe")


def test_the_claim_of_an_upgrade_that_ends_during_the_check_stays(release):
    release.install(SETTINGS, values=VALUES)
    release.publish("1.2.0", SETTINGS, CLAIM, values=VALUES)
    release.publish("1.1.0", SETTINGS, values=VALUES)
    done, _ = upgrade_while(release, SETTINGS, lambda check: check == 1 and release.upgrade(to="1.2.0"))
    assert (done.code, release.revision) == (2, 2) and "PersistentVolumeClaim data" in done.stderr, str(done)
    assert "deletionTimestamp" not in release.live(CLAIM, "metadata")


def test_an_object_that_is_made_in_the_way_of_the_upgrade_holds(release):
    new = objects.config_map("new")
    release.install(SETTINGS, values=VALUES)
    release.publish("1.1.0", SETTINGS, new, values=VALUES)
    done, _ = upgrade_while(release, new, lambda _: release.create(new))
    assert (done.code, release.revision) == (2, 1) and "ConfigMap new changed" in done.stderr, str(done)


@pytest.mark.parametrize("churn, outcome", [("status", (0, 1, 2)), ("heartbeat", (0, 2, 2)), ("new keys", (1, 3, 1))])
def test_a_release_that_never_rests_is_checked_at_most_three_times(release, churn, outcome):
    web = objects.deployment("web")
    release.install(web)
    release.patch(web, Put("metadata.annotations.beat", "0"))
    meddle = {"status": lambda n: release.api.merge(web, {"status": {"replicas": n}}, release.namespace, "k", "status"),
              "heartbeat": lambda n: release.patch(web, Put("metadata.annotations.beat", str(n))),
              "new keys": lambda n: release.patch(web, Put(f"metadata.annotations.key{n}", "x"))}[churn]
    done, checks = upgrade_while(release, web, meddle)
    assert (done.code, checks, release.revision) == outcome, str(done)
    assert done.code == 0 or "changed during each of 3 checks" in done.stderr


def test_a_kubeconfig_that_changes_during_the_check_does_not_redirect_helm(release, each_helm, closed_port):
    release.install(SETTINGS, values=VALUES)
    config = yaml.safe_load(release.cluster.write_kubeconfig().read_text())
    config["contexts"][0]["context"]["namespace"] = release.namespace
    kubeconfig = release.write("kubeconfig", config)
    # Another current context, and under the old names another server, identity and namespace.
    config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{closed_port}"
    config["users"][0]["user"] = {"token": "nobody"}
    config["contexts"][0]["context"]["namespace"] = "default"
    config["contexts"].append({**config["contexts"][0], "name": "production"})
    other = release.write("other", config | {"current-context": "production"})
    asks_the_cluster = post_renderer(
        release, f'cp {other} {kubeconfig}; kubectl get configmap settings >/dev/null </dev/null && sed s/fast/seen/')

    done = driftgate("upgrade", "--helm", tool(f"helm{each_helm}"), "app", release.repository.archive("app", "1.0.0"),
                     "--post-renderer", asks_the_cluster, env={**release.env, "KUBECONFIG": str(kubeconfig)})

    assert (done.code, release.live(SETTINGS, "data.mode")) == (0, "seen"), str(done)
    assert "production" in kubeconfig.read_text()


@pytest.mark.parametrize("source", ["exec", "tokenFile"])
def test_helm_renews_a_token_that_has_expired_since_the_check(release, source):
    release.install(SETTINGS, values=VALUES)
    release.create(objects.service_account("brief"))
    release.create(objects.role("brief", objects.grant(["*"], ["*"], ["*"])))
    release.create(objects.role_binding("brief", "brief", release.namespace))
    token = release.write("token", release.cluster.token_for("brief", release.namespace))
    version = "client.authentication.k8s.io/v1"
    credential = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "%s"}})
    script(release, "plugin", f"""test -f "$KUBECONFIG.state" && printf '{credential}' "$(cat {token})" """)
    user = {"exec": {"apiVersion": version, "command": "./plugin", "interactiveMode": "Never"}, "tokenFile": "token"}
    kubeconfig = release.write("kubeconfig", release.cluster.write_kubeconfig({source: user[source]}).read_text())
    release.write("kubeconfig.state", "")
    helm = script(release, "helm", f"""case "$*" in *--dry-run*) ;; upgrade*)
        kubectl delete rolebinding brief -n {release.namespace} >&2; echo {release.cluster.token} > {token} ;; esac
        exec {tool("helm3")} "$@" """)

    done = driftgate("upgrade", "--helm", helm, *release.line(), env={**release.env, "KUBECONFIG": str(kubeconfig)})

    assert (done.code, release.revision) == (0, 2), str(done)
    assert release.live(objects.role_binding("brief", "brief")) is None


def test_in_a_pod_a_line_with_no_namespace_means_the_pods(release, closed_port):
    release.install(SETTINGS, values=VALUES)
    release.patch(SETTINGS, Put("data.mode", "safe"))
    release.write("token", "unused")
    release.write("namespace", release.namespace)
    pod = {**release.env, "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(closed_port),
           "DRIFTGATE_SERVICE_ACCOUNT_DIR": str(release.folder)}
    line = ["upgrade", "--helm", tool("helm3"), "--install", "app", release.repository.archive("app", "1.0.0")]
    assert driftgate(*line, env=pod).code == 2
    assert (driftgate(*line, "--set", "mode=safe", env=pod).code, release.revision) == (0, 2)


def chart_that_lacks_dependencies(release):
    release.install(SETTINGS, values=VALUES)
    work = release.folder / "work"
    remote = write_chart(release.folder / "remote", "remote", "1.0.0", [objects.config_map("remote")])
    release.repository.publish(remote, "remote", "1.0.0")
    write_chart(work / "near", "near", "1.0.0", [objects.config_map("near")])
    dependencies = [{"name": "remote", "version": "1.0.0", "repository": release.repository.url},
                    {"name": "near", "version": "1.0.0", "repository": "file://../../near"}]
    return write_chart(work / "charts" / "app", "app", "1.1.0", [SETTINGS], VALUES, {
        "Chart.yaml": {"apiVersion": "v2", "name": "app", "version": "1.1.0", "dependencies": dependencies}})


def test_a_plan_fetches_dependencies_without_writing_to_the_charts_folder(release, each_helm):
    folder = chart_that_lacks_dependencies(release)
    before = files_under(release.folder / "work")
    assert "--dependency-update" in release.plan_line(chart=folder).why_unknown()
    plan = release.plan_line("--dependency-update", chart=folder)
    assert (plan.code, sorted(change["object"]["name"] for change in plan["changes"])) == (0, ["near", "remote"])
    assert files_under(release.folder / "work") == before


@pytest.mark.parametrize("step", ["template", "upgrade"], ids=["while it fetches", "while it renders"])
def test_a_run_that_is_killed_leaves_no_copy_of_the_chart(release, step):
    folder = chart_that_lacks_dependencies(release)
    scratch, reached = release.folder / "scratch", release.folder / "reached"
    scratch.mkdir()
    helm = script(release, "helm", f"""{tool("helm3")} "$@" || exit
        if test "$1" = {step}; then touch {reached}; exec sleep 60; fi""")
    command = [program(), "upgrade", "--helm", helm, *release.line("--dependency-update", chart=folder)]
    with subprocess.Popen(command, env={**release.env, "TMPDIR": str(scratch)}, start_new_session=True) as running:
        try:
            wait_until(reached.exists, f"helm {step}")
        finally:
            os.killpg(running.pid, signal.SIGKILL)
    # Only what kubectl would cache about the server may stay.
    wait_until(lambda: all("discovery" in path.parts or "http" in path.parts
                           for path in scratch.rglob("*") if path.is_file()), "the files to go", seconds=10)


def test_a_chart_that_is_mounted_from_a_config_map_is_upgraded(release):
    release.install(SETTINGS, values=VALUES)
    mount = release.folder / "mount"
    written = write_chart(mount / "..2026_01_02", "app", "1.1.0", [SETTINGS], VALUES | {"mode": "safe"})
    (mount / "..data").symlink_to(written.name)
    for entry in written.iterdir():
        (mount / entry.name).symlink_to(f"..data/{entry.name}")
    done = driftgate("upgrade", "--helm", tool("helm3"), *release.line(chart=mount), env=release.env)
    assert (done.code, release.live(SETTINGS, "data.mode")) == (0, "safe"), str(done)


def test_a_plan_reads_odd_keys_and_runs_the_post_renderer_as_helm_does(release):
    release.env["HELM_NAMESPACE"] = "mine"
    flags = ["--set-literal", r"a\.b,c=d", "--set", "e[00]=x,e[0]=1,f=g\\", "--set-json", "h=",
             "--post-renderer", post_renderer(release, 'sed "s/PLACE/$HELM_NAMESPACE/"')]
    mirror = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {b: {{ toJson .Values | quote }}, c: PLACE}}"
    release.install(mirror, flags=flags)
    plan = release.plan_line(*flags)
    assert (plan.code, plan["changes"], release.live(objects.config_map("a"), "data.c")) == (0, [], "mine"), str(plan)
