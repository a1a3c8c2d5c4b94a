"""Lines on which it is easy to be wrong about whether Helm fails. The same line, really run, is the judge."""

import json

import pytest

from harness import objects
from harness.edits import Put, edited
from harness.faults import faulty_api
from harness.harm import assert_permit, only_hold, set_quota
from harness.objects import grant
from harness.servers import admission_webhook

SETTINGS = objects.config_map("settings")
KEEP = Put("metadata.annotations", {"helm.sh/resource-policy": "keep"})
ALL_BUT_DELETE = ["get", "list", "create", "update", "patch"]


def assert_passes(release, *flags):
    assert_permit(release.plan_line(*flags))
    release.upgrade(*flags)


def foretold(release, rule, words, *flags):
    """The plan's one hold, having checked that Helm then fails with these words."""
    finding = only_hold(release.plan_line(*flags), rule)
    upgrade = release.upgrade(*flags, check=False)
    assert upgrade.returncode != 0 and words in upgrade.stderr, upgrade.stderr
    assert "--accept" not in finding["remedy"]
    return finding


def sign_in_with(release, *grants):
    """Returns the administrator's environment."""
    for obj in (objects.service_account("person"), objects.role("person", *grants),
                objects.role_binding("person", "person", release.namespace)):
        release.create(obj)
    administrator = release.env
    release.env = {**administrator, "KUBECONFIG": str(release.cluster.kubeconfig_for("person", release.namespace))}
    return administrator


def grant_as_printed(release, finding, administrator):
    command = next(line[line.index("kubectl"):] for line in finding["remedy"].splitlines() if "kubectl create" in line)
    person, release.env = release.env, administrator
    release.shell(command)
    release.env = person


@pytest.mark.both_helms
def test_a_person_who_may_not_delete_fails_helm_4_and_leaves_the_object_under_helm_3(release, each_helm):
    release.install(SETTINGS, objects.config_map("old"))
    release.publish("1.1.0", SETTINGS)
    administrator = sign_in_with(release, grant(ALL_BUT_DELETE, ["*"], ["*"]))

    if each_helm == 3:
        assert release.plan_line().finding("upgrader-forbidden", "old")["action"] == "warn"
    else:
        grant_as_printed(release, foretold(release, "upgrader-forbidden", "cannot delete"), administrator)
    assert_passes(release)
    assert (release.live(objects.config_map("old")) is None) == (each_helm == 4)


@pytest.mark.both_helms
def test_create_namespace_needs_its_right_even_where_the_namespace_exists(release, each_helm):
    release.publish("1.0.0", SETTINGS)
    administrator = sign_in_with(release, grant(ALL_BUT_DELETE, ["configmaps", "secrets"]))
    flags = "--install", "--create-namespace"

    finding = foretold(release, "upgrader-forbidden", "namespaces", *flags)
    assert_permit(release.plan_line("--install"))
    grant_as_printed(release, finding, administrator)
    assert_passes(release, *flags)


def test_a_full_quota_of_secrets_keeps_the_record_out(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    set_quota(release, "secrets", hard=1, used=1)

    assert "budget" in foretold(release, "upgrade-fails", "exceeded quota")["summary"]
    set_quota(release, "secrets", hard=2, used=1)
    assert_passes(release)


def test_admission_judges_the_record_with_its_given_and_inherited_labels(release):
    def demand_team(obj):
        return [] if obj["kind"] != "Secret" or "team" in obj["metadata"]["labels"] else "it needs a team"

    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    with admission_webhook(release.cluster, release.namespace, release.folder, demand_team, "Validating",
                           ["deployments", "secrets"]):
        foretold(release, "upgrade-fails", "it needs a team")
        foretold(release, "upgrade-fails", "Invalid value", "--labels", "team=a/b")
        release.patch(release.record(1), Put("metadata.labels.team", "a"))
        assert_passes(release)


def test_hide_secret_passes_in_a_dry_run(release, each_helm):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    assert_passes(release, "--dry-run", "--hide-secret")


def test_helm_4_installs_with_force_unless_it_adopts_and_adopts_what_helm_3_kept(release):
    release.install(edited(SETTINGS, KEEP))
    release.run_helm("uninstall", release.name)
    release.helm = 4
    release.publish("1.1.0", objects.config_map("settings", mode="slow"))

    foretold(release, "upgrade-fails", "force replace", "--install", "--force")
    release.delete(release.record(1))
    assert_passes(release, "--install")
    release.run_helm("uninstall", release.name)
    assert_passes(release, "--install", "--force")


def test_a_hook_may_take_the_node_port_of_the_one_that_it_replaces(release, each_helm):
    hook = edited(objects.resource("v1", "Service", "gate",
                                   spec={"type": "NodePort", "ports": [{"port": 80, "nodePort": 30020 + each_helm}]}),
                  Put("metadata.annotations", {"helm.sh/hook": "pre-install,pre-upgrade"}))
    release.install(SETTINGS, hook)
    release.publish("1.1.0", SETTINGS, hook)
    assert_passes(release)


def test_a_server_that_asks_for_patience_gets_as_many_tries_as_from_helm(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    with faulty_api(release.cluster, release.folder) as faults:
        release.env["KUBECONFIG"] = str(faults.kubeconfig)
        faults.spoil = lambda *seen: "429 now" if "/settings" in seen[1] and faults.seen.count(seen) <= 10 else None
        assert_passes(release)


def test_a_plugins_token_that_has_expired_is_renewed(release):
    def credential(token):
        return json.dumps({"apiVersion": api_version, "kind": "ExecCredential", "status": {"token": token}})

    api_version = "client.authentication.k8s.io/v1beta1"
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    script = (f"test -e {release.folder}/ran && echo '{credential(release.cluster.token)}' && exit; "
              f"touch {release.folder}/ran; echo '{credential('expired')}'")
    release.env["KUBECONFIG"] = str(release.cluster.write_kubeconfig(
        {"exec": {"apiVersion": api_version, "command": "/bin/sh", "args": ["-c", script]}}))
    assert_permit(release.plan_line())


def test_a_token_on_the_line_needs_no_plugin(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    release.env["KUBECONFIG"] = str(release.cluster.write_kubeconfig(
        {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "not-installed"}}))
    assert_passes(release, "--kube-token", release.cluster.token)


def test_one_edit_of_a_type_is_one_hold_and_no_going_ahead_is_offered_beside_a_failure(release):
    service = objects.resource("v1", "Service", "web", spec={"type": "ClusterIP", "ports": [{"port": 80}]})
    release.install(service)
    release.patch(service, Put("spec.type", "LoadBalancer"))
    assert [(found["path"], found["action"]) for found in release.plan().patches()] == [("spec.type", "hold")]
    assert "To go ahead" in release.plan(output="text").stdout

    release.publish("1.1.0", service, objects.config_map("Invalid"))
    text = release.plan(output="text").stdout
    assert "would fail" in text and "spec.type" in text and "To go ahead" not in text
