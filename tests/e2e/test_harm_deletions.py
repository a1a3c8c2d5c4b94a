"""Upgrades that delete what cannot be made again.

A way out leaves nothing to harm, so most tests have a second object, which the next version really deletes.
"""

from harness import objects
from harness.charts import write_chart
from harness.edits import Put, edited
from harness.harm import (NO_PERMIT, about, apply, assert_permit, claim, harm, is_deleted, only_hold, stateful_set,
                          way_out, wording)
from harness.tools import run, tool, wait_until
from test_remedies import type_in
from test_values import only_if

SETTINGS = objects.config_map("settings")


def keep_and_upgrade(release, obj):
    """Checks the hold, and follows its way out through a permit and the real upgrade."""
    finding = only_hold(release.plan(), "object-deleted", obj)
    type_in(release, way_out(finding, "kubectl annotate", "helm.sh/resource-policy=keep"))
    assert_permit(release.plan())
    release.upgrade("--reuse-values")
    assert not is_deleted(release, obj)
    return finding


def upgrade_despite_hold(release, obj):
    only_hold(release.plan(), "object-deleted", obj)
    release.upgrade("--reuse-values")
    assert is_deleted(release, obj)


def test_a_renamed_claim_holds_until_it_is_kept(release):
    release.install(claim("data"))
    release.publish("1.1.0", claim("data-0"))
    assert "20Gi" in keep_and_upgrade(release, claim("data"))["summary"]

    release.publish("1.2.0", claim("data-1"))
    upgrade_despite_hold(release, claim("data-0"))


def test_a_volume_a_set_with_storage_and_a_load_balancer_hold_and_what_is_stateless_does_not(release):
    release.helm = 4
    volume = objects.resource("v1", "PersistentVolume", release.namespace, spec={
        "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/srv/data"}})
    balancer = objects.resource("v1", "Service", "front", spec={"type": "LoadBalancer", "ports": [{"port": 443}]})
    precious = [volume, stateful_set("db"), balancer]
    stateless = [objects.deployment("web"), objects.service("web"), stateful_set("cache", storage=False), SETTINGS]
    release.install(*precious, *stateless)

    release.publish("1.1.0", *precious, objects.deployment("web-v2"))
    assert_permit(release.plan())

    release.publish("1.2.0", objects.deployment("web-v2"), edited(balancer, Put("metadata.name", "edge")))
    plan = release.plan()
    assert about(plan["findings"], "hold") == sorted(harm("object-deleted", obj) for obj in precious), plan
    release.upgrade("--reuse-values")
    assert all(is_deleted(release, obj) for obj in precious + stateless)


def test_a_definition_that_moves_to_crds_holds_if_it_has_an_instance(release):
    groups = [f"{name}.{release.namespace}.example.test" for name in ("first", "second")]
    first, second = map(objects.widget_definition, groups)
    release.install(SETTINGS, first, second)
    for definition in first, second:
        release.cluster.wait_for_schema(definition)
    release.publish("1.1.0", SETTINGS, second, files={"crds/first.yaml": first})
    assert_permit(release.plan())

    elsewhere = release.cluster.new_namespace()
    kept, lost = (edited(objects.widget("knob", group), Put("metadata.namespace", elsewhere)) for group in groups)
    apply(release, kept)
    keep_and_upgrade(release, first)
    assert release.live(kept)

    apply(release, lost)
    release.publish("1.2.0", SETTINGS, files={"crds/first.yaml": first, "crds/second.yaml": second})
    upgrade_despite_hold(release, second)
    wait_until(lambda: release.live(lost) is None, "the instance to go with its definition")


def test_a_dropped_namespace_holds_unless_it_is_empty(release):
    names = [f"{release.namespace}-{name}" for name in ("first", "second")]
    first, second = map(objects.namespace, names)
    release.install(SETTINGS, first, second)
    for in_every_namespace in objects.service_account("default"), objects.config_map("kube-root-ca.crt"):
        release.api.create(in_every_namespace, names[0], manager="kube-controller-manager")
    release.publish("1.1.0", SETTINGS, second)
    assert_permit(release.plan())

    for name in names:
        release.api.create(claim("data"), name)
    keep_and_upgrade(release, first)

    release.publish("1.2.0", SETTINGS)
    upgrade_despite_hold(release, second)


def test_a_dropped_object_holds_if_another_release_has_taken_it_over(release):
    def hand_over(obj):
        heir = f"heir-{obj['metadata']['name']}"
        run(tool("helm4"), "install", heir, write_chart(release.folder / heir, heir, "1.0.0", [obj]), "-n",
            release.namespace, "--take-ownership", "--server-side=false", "--disable-openapi-validation",
            env=release.env)
        assert release.live(obj, 'metadata.annotations["meta.helm.sh/release-name"]') == heir

    first, second = objects.config_map("first"), objects.config_map("second")
    release.install(SETTINGS, first, second)
    release.publish("1.1.0", SETTINGS, second)
    assert_permit(release.plan())

    hand_over(first)
    assert "heir-first" in wording(keep_and_upgrade(release, first))

    hand_over(second)
    release.publish("1.2.0", SETTINGS)
    upgrade_despite_hold(release, second)


def test_a_workload_that_goes_only_because_reused_values_hide_a_default_holds(release):
    cache = stateful_set("cache", storage=False)
    release.install(SETTINGS, cache)
    release.publish("1.1.0", SETTINGS, only_if("enabled", cache), values={"enabled": True})

    finding = only_hold(release.plan("--reuse-values"), "object-deleted", cache)
    assert NO_PERMIT not in finding["remedy"]
    assert_permit(release.plan("--reset-then-reuse-values"))
    assert_permit(release.plan("--reuse-values", "--set", "enabled=false"))
    type_in(release, way_out(finding, "helm upgrade", "--reset-then-reuse-values"))
    assert release.live(cache) and release.live(release.record(2))

    release.run_helm("rollback", release.name, "1")
    release.upgrade("--reuse-values")
    assert is_deleted(release, cache)
