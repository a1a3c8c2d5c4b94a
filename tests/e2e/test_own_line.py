"""`driftgate --plan -- helm ...` means what that line means to Helm."""

import pytest
import yaml

from harness import objects
from harness.edits import Put
from harness.program import driftgate
from harness.reports import check_schema
from harness.servers import oci_registry, serving_folder
from harness.tools import run, tool

SETTINGS = objects.config_map("settings", mode="{{ .Values.mode }}")
VALUES = {"mode": "fast"}


def install_patched(release, flags=()):
    release.install(SETTINGS, values=VALUES, flags=flags)
    release.patch(SETTINGS, Put("data.mode", "safe"))
    return release.publish("1.1.0", SETTINGS, values=VALUES)


def changes(plan):
    return sorted((change["change"], change["object"]["name"]) for change in plan["changes"])


def test_a_line_holds_and_its_twin_permits_and_both_come_true(release, each_helm):
    install_patched(release)
    held, permitted = release.plan_line(), release.plan_line("--set", "mode=safe")
    assert (held.code, permitted.code) == (2, 0)
    check_schema(held.report)
    release.upgrade("--set", "mode=safe")
    assert release.live(SETTINGS, "data.mode") == "safe"


def test_with_no_values_flag_the_line_means_helms_default_and_not_reuse_values(release):
    release.install(SETTINGS, values=VALUES)
    release.patch(SETTINGS, Put("data.mode", "safe"))
    release.publish("1.1.0", SETTINGS, values={"mode": "safe"})
    assert (release.plan_line().code, release.plan_line("--reuse-values").code) == (0, 2)


def test_a_chart_is_found_in_each_way_that_helm_knows(release, each_helm):
    folder = install_patched(release)
    release.env["HOME"] = str(release.folder)
    url = release.repository.url
    with (serving_folder(release.repository.folder, credentials="me:s3cret-word") as private,
          oci_registry(release.folder / "registry") as registry):
        release.run_helm("repo", "add", "ours", private, "--username", "me", "--password", "s3cret-word")
        release.run_helm("push", release.repository.archive("app", "1.1.0"), f"oci://{registry}/charts", "--plain-http")
        for chart, *flags in [[folder], [f"{url}/app-1.1.0.tgz"], ["app", "--repo", url], ["ours/app"],
                              ["app", "--repo", private, "--username", "me", "--password", "s3cret-word"],
                              [f"oci://{registry}/charts/app", "--plain-http"]]:
            plan = release.plan_line(*flags, chart=chart)
            assert (plan.code, plan["chart"]["target"]) == (2, "1.1.0"), str(plan)
            assert "s3cret-word" not in plan.output


def test_an_alias_goes_by_the_index_that_helm_has_cached(release):
    install_patched(release)
    release.env["HOME"] = str(release.folder)
    release.run_helm("repo", "add", "ours", release.repository.url)
    release.publish("1.2.0", SETTINGS, values={"mode": "safe"})
    assert release.plan_line(chart="ours/app")["chart"]["target"] == "1.1.0"
    release.run_helm("repo", "update")
    assert release.plan_line(chart="ours/app").code == 0
    assert release.plan_line("--version", "1.1.x", chart="ours/app").code == 2


def test_values_come_from_standard_input_or_a_url(release):
    install_patched(release)
    (release.repository.folder / "values.yaml").write_text("mode: safe\n")
    assert release.plan_line("-f", "-", stdin="mode: safe\n").code == 0
    assert release.plan_line("-f", "-", stdin="mode: slow\n").code == 2
    assert release.plan_line("-f", f"{release.repository.url}/values.yaml").code == 0


def test_the_lines_context_and_its_namespace_count(release):
    install_patched(release)
    config = yaml.safe_load(release.cluster.write_kubeconfig().read_text())
    config["contexts"].append({"name": "there",
                               "context": {"cluster": "test", "user": "test", "namespace": release.namespace}})
    release.env["KUBECONFIG"] = str(release.write("kubeconfig", config))
    line = ["--plan", "--", tool("helm3"), "upgrade", "app", release.repository.archive("app", "1.1.0")]
    assert driftgate(*line, "--kube-context", "there", env=release.env).code == 2
    assert driftgate(*line, env={**release.env, "HELM_KUBECONTEXT": "there"}).code == 2
    elsewhere = driftgate(*line, env=release.env)
    assert elsewhere.code == 1 and "--install" in elsewhere.output, str(elsewhere)


def post_renderer(release, script):
    """Its name on the line. Helm 4 takes only a plugin."""
    program = release.folder / "plugin" / "render"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    if release.helm == 3:
        return program
    release.env["HOME"] = str(release.folder)
    release.write("plugin/plugin.yaml", {
        "apiVersion": "v1", "type": "postrenderer/v1", "name": "ours", "version": "1.0.0", "runtime": "subprocess",
        "runtimeConfig": {"platformCommand": [{"command": str(program)}]}})
    release.run_helm("plugin", "install", program.parent)
    return "ours"


def test_the_lines_post_renderer_runs(release, each_helm):
    install_patched(release)
    flags = ["--post-renderer", post_renderer(release, 'sed "s/fast/$1/"'), "--post-renderer-args", "safe"]
    assert release.plan_line(*flags).code == 0
    release.upgrade(*flags)
    assert release.live(SETTINGS, "data.mode") == "safe"


def test_a_post_renderer_that_is_read_from_the_cluster_never_runs(release):
    program = post_renderer(release, f"touch {release.folder}/ran; cat")
    release.install(SETTINGS, release.upgrader(flags=f"--reuse-values --post-renderer {program}"), values=VALUES)
    release.publish("1.1.0", SETTINGS, release.cron_job, values=VALUES)
    assert "--post-renderer" in release.plan().why_unknown()
    assert not (release.folder / "ran").exists()


def test_a_first_install_is_planned_with_its_namespace_and_its_definitions(release, each_helm):
    group = f"{release.namespace}.example.test"
    release.publish("1.0.0", SETTINGS, objects.widget("first", group, size=1), values=VALUES,
                    files={"crds/widget.yaml": objects.widget_definition(group)})
    release.namespace += "-new"
    assert "--install" in release.plan_line().why_unknown()
    assert "--create-namespace" in release.plan_line("--install").finding("upgrade-fails")["remedy"]
    assert release.upgrade("--install", "--skip-crds", check=False).returncode == 1
    plan = release.plan_line("--install", "--create-namespace")
    assert (plan.code, changes(plan)) == (0, [("create", "first"), ("create", "settings")]), str(plan)
    release.upgrade("--install", "--create-namespace")


def test_a_first_install_over_anothers_object_holds(release, each_helm):
    release.create(objects.config_map("settings"))
    release.publish("1.0.0", SETTINGS, values=VALUES)
    assert release.plan_line("--install").finding("upgrade-fails")
    assert release.upgrade("--install", check=False).returncode == 1


@pytest.mark.both_helms
def test_a_rollback_loses_a_patch_as_foretold(release, each_helm):
    release.install(SETTINGS, values=VALUES)
    release.upgrade("--set", "mode=safe")
    release.upgrade("--set", "mode=slow")
    release.patch(SETTINGS, Put("data.mode", "safe"))
    force = ["--force-conflicts"] if each_helm == 4 else []

    def plan(*revision):
        return driftgate("--plan", "-o", "json", "--", tool(f"helm{each_helm}"), "rollback", "app", *revision, *force,
                         "-n", release.namespace, env=release.env)

    assert plan().code == plan("2").code == 0
    assert plan("1").finding("patch-reverted")["summary"].startswith("The rollback would")
    assert "revision 9" in plan("9").why_unknown()
    release.run_helm("rollback", "app", "1", *force)
    assert release.live(SETTINGS, "data.mode") == "fast"


def test_the_way_out_that_a_hold_prints_works_as_typed(release):
    install_patched(release)
    release.put_helm_on_path()
    held = release.shell("driftgate --plan -- helm upgrade app 1.1.0/app -n " + release.namespace, check=False)
    accept, = (line[line.index("driftgate"):] for line in held.stdout.splitlines() if "--accept" in line)
    assert release.shell(accept).stdout.startswith("PERMIT")


@pytest.mark.parametrize("words, cause", [
    (["--plan", "--", "helm", "install", "app", "."], "helm upgrade --install"),
    (["--plan", "--", "helm", "upgrade", "app"], "a release and a chart"),
    (["--plan", "--", "helm", "upgrade", "app", ".", "--help"], "only asks for help"),
    (["--plan", "--", "helm", "upgrade", "app", ".", "--set"], "--set needs a value"),
    (["--plan", "--", "helm", "upgrade", "app", "./absent"], "absent"),
    (["--plan", "--to", "2", "--", "helm", "upgrade", "app", "."], "--to does not go with a helm line"),
    (["--plan", "-n", "a", "--", "helm", "upgrade", "app", ".", "-n", "b"], "another --namespace"),
    (["--plan", "helm", "upgrade", "app", "."], "follows two dashes"),
    (["--plan"], "driftgate --plan -- helm upgrade"),
])
def test_a_mistake_is_named_and_is_never_a_permit(release, words, cause):
    release.put_helm_on_path()
    done = run("driftgate", *words, env=release.env, check=False)
    assert done.returncode == 1 and cause in done.stdout + done.stderr, done
