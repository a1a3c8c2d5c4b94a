"""Harm as driftgate's CronJob sees it, with the rights that its chart grants and no others."""

import re

import pytest
import yaml

from harness import objects
from harness.deployed import install_gate, may, restrict, run_gate, stored_report
from harness.edits import Put, edited
from harness.faults import faulty_api
from harness.harm import (RESTRICTED, TCP, UDP, about, assert_permit, claim, dns_service, harm, ingress_policy,
                          listening, random_password, reading, set_quota, stateful_set)
from harness.objects import POD, grant
from harness.tools import wait_until

pytestmark = pytest.mark.usefixtures("default_account")

WRITE = ["get", "create", "patch", "delete"]
SETTINGS = objects.config_map("settings")
ON_HOST = Put(f"{POD}.hostNetwork", True)


def install_gated(release, *templates):
    """The upgrader may do what Helm needs, which is to list nothing but its records."""
    release.create(objects.service_account("upgrader"))
    release.create(objects.role(
        "upgrader", grant([*WRITE, "list", "update"], ["secrets"]),
        grant(WRITE, ["configmaps", "services", "persistentvolumeclaims", "deployments", "statefulsets"],
              ["", "apps"])))
    release.create(objects.role_binding("upgrader", "upgrader", release.namespace))
    release.create(release.upgrader(Put(f"spec.jobTemplate.{POD}.serviceAccountName", "upgrader")))
    release.install(*templates)
    install_gate(release)


def grant_everywhere(release, name, *rules):
    name = f"{release.namespace}-{name}"
    release.create(objects.role(name, *rules, kind="ClusterRole"))
    release.create(edited(objects.role_binding(name, "upgrader", release.namespace),
                          Put("kind", "ClusterRoleBinding"), Put("roleRef.kind", "ClusterRole")))
    verb, resource, group = (rules[0][key][0] for key in ("verbs", "resources", "apiGroups"))
    wait_until(lambda: may(release, "upgrader", verb, resource, namespace="", group=group), "the ClusterRole")


def gate_report(release):
    run_gate(release)
    return stored_report(release)


def test_the_default_rights_are_enough_to_see_harm_in_the_releases_namespace(release):
    login, db = random_password("login"), reading(stateful_set("db"), "login")
    api, front = objects.deployment("api"), objects.service("front")
    install_gated(release, claim("data"), login, db, dns_service(TCP), listening("web", 8080),
                  edited(api, Put("spec.replicas", 20)), objects.deployment("front"))
    release.create(ingress_policy("by-hand", "web", 8080))
    release.create(front)
    release.publish("1.1.0", login, db, dns_service(TCP, UDP), listening("web", 9090), api,
                    SETTINGS, objects.config_map("extra"))
    expected = [harm("capacity-lost", api), harm("field-dropped", dns_service()), harm("object-deleted", claim("data")),
                harm("port-blocked", listening("web", 9090)), harm("secret-regenerated", login),
                harm("service-unbacked", front)]

    assert about(gate_report(release)["findings"], "hold") == expected
    assert release.paused

    set_quota(release, "configmaps", hard=3, used=2)
    assert "upgrade-fails" in [rule for rule, _, _ in about(gate_report(release)["findings"], "hold")]


def test_a_definition_or_a_namespace_that_cannot_be_seen_to_be_empty_holds(release):
    group = f"{release.namespace}.example.test"
    definition, annex = objects.widget_definition(group), objects.namespace(f"{release.namespace}-annex")
    install_gated(release, SETTINGS, definition, annex)
    release.cluster.wait_for_schema(definition)
    grant_everywhere(release, "helm",
                     grant(WRITE, ["namespaces", "customresourcedefinitions"], ["", "apiextensions.k8s.io"]))
    release.publish("1.1.0", SETTINGS)

    assert about(gate_report(release)["findings"], "hold") == [
        harm("object-deleted", definition), harm("object-deleted", annex)]
    assert_permit(release.plan())

    with faulty_api(release.cluster, release.folder) as faults:
        faults.spoil = lambda method, path: "500" if "/widgets?" in f"{path}?" else None
        assert release.plan(env={"KUBECONFIG": str(faults.kubeconfig)}).verdict in ("hold", "unknown")

    grant_everywhere(release, "widgets", grant(["list"], ["widgets"], [group]))
    assert about(gate_report(release)["findings"], "hold") == [harm("object-deleted", annex)]


def test_refused_pods_hold_with_and_without_the_value_that_grants_the_dry_run(release):
    web = edited(objects.deployment("web"), *RESTRICTED)
    install_gated(release, web)
    restrict(release)
    release.publish("1.1.0", edited(web, ON_HOST))

    assert not may(release, "upgrader", "create", "pods")
    assert about(gate_report(release)["findings"], "hold") == [harm("pods-refused", web)]

    install_gate(release, podDryRun={"enabled": True})
    wait_until(lambda: may(release, "upgrader", "create", "pods"), "the Role")
    assert about(gate_report(release)["findings"], "hold") == [harm("pods-refused", web)]
    assert release.paused


def test_a_fault_in_a_read_that_a_rule_needs_is_unknown(release):
    install_gated(release, listening("web", 8080), objects.service("web"))
    install_gate(release, podDryRun={"enabled": True})
    release.create(objects.deployment("site"))
    release.publish("1.1.0", listening("web", 9090), SETTINGS, objects.config_map("extra"),
                    edited(objects.service("web"), Put("spec.selector.app", "site")))

    with faulty_api(release.cluster, release.folder) as faults:
        config = yaml.safe_load(faults.kubeconfig.read_text())
        config["users"][0]["user"]["token"] = release.cluster.token_for("upgrader", release.namespace)
        env = {"KUBECONFIG": str(release.write("kubeconfig", config))}
        assert_permit(release.plan(env=env))

        for request in "POST .*/pods", "GET .*/resourcequotas", "GET .*/networkpolicies", "GET .*/deployments":
            faults.spoil = lambda method, path: "500" if re.match(rf"{request}(\?|$)", f"{method} {path}") else None
            plan = release.plan(env=env)
            assert (plan.code, plan.verdict) == (1, "unknown"), (request, str(plan))


def test_the_new_rights_are_in_the_releases_namespace_and_only_the_reader_sees_definitions(release):
    def upgrader_may(verb, resource, group="", namespace=None):
        return may(release, "upgrader", verb, resource, namespace=namespace, group=group)

    away = release.cluster.new_namespace()
    upgrader = {"cronJob": "nightly", "serviceAccount": "upgrader", "release": "web", "releaseNamespace": away}
    install_gate(release, upgrader=upgrader, podDryRun={"enabled": True})
    wait_until(lambda: upgrader_may("create", "pods", namespace=away), "the Role")
    assert upgrader_may("list", "resourcequotas", namespace=away)
    assert not upgrader_may("create", "pods") and not upgrader_may("list", "pods")
    assert not upgrader_may("get", "customresourcedefinitions", "apiextensions.k8s.io", "")

    install_gate(release, upgrader=upgrader, clusterReader={"enabled": True})
    wait_until(lambda: upgrader_may("get", "customresourcedefinitions", "apiextensions.k8s.io", ""), "the ClusterRole")
    assert not upgrader_may("list", "pods", namespace="")
