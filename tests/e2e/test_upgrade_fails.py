"""Upgrades that would fail, and refusals of a dry-run that the real upgrade would not meet."""

import time

import pytest

from harness import objects
from harness.edits import Put, edited, field
from harness.servers import admission_webhook

pytestmark = pytest.mark.both_helms

SETTINGS = objects.config_map("settings")
DEPLOYMENT = objects.deployment("web")
IMAGE = f"{objects.WEB}.image"


def foretold_failure(release, *flags, validate=False):
    """Plans, then upgrades. Returns the finding, having checked that both agree on a failure."""
    plan = release.plan(*flags)
    upgrade = release.upgrade("--reuse-values", *flags, check=False, validate=validate)
    assert upgrade.returncode != 0
    assert plan.code == 2, f"{plan}\n--- helm\n{upgrade.stderr}"
    finding = plan.finding("upgrade-fails")
    assert finding["action"] == "hold" and finding["remedy"]
    assert "accept" not in finding["remedy"] or "pre-upgrade hook" in finding["detail"]
    return finding


def assert_foretold_success(release, *flags, validate=False):
    plan = release.plan(*flags)
    release.upgrade("--reuse-values", *flags, validate=validate)
    assert (plan.verdict, plan.findings("upgrade-fails")) == ("permit", []), plan


def test_a_change_to_an_immutable_field_fails(release, each_helm):
    release.install(DEPLOYMENT)
    release.publish("1.1.0", edited(DEPLOYMENT, Put("spec.selector.matchLabels.tier", "front"),
                                    Put("spec.template.metadata.labels.tier", "front")))

    finding = foretold_failure(release)

    assert finding["object"]["name"] == "web" and "immutable" in finding["summary"]


def test_an_invalid_new_object_fails(release, each_helm):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS, edited(DEPLOYMENT, Put("spec.replicas", -1)))

    assert foretold_failure(release)["object"]["name"] == "web"


def test_a_kind_that_the_cluster_does_not_serve_fails(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS, objects.widget("knob", group="absent.example.test"))

    assert "Widget" in foretold_failure(release)["summary"]


def test_values_that_break_the_new_schema_fail(release):
    release.install(SETTINGS, values={"port": "http"})
    release.publish("1.1.0", SETTINGS, values={"port": 80},
                    files={"values.schema.json": '{"properties": {"port": {"type": "integer"}}}'})

    assert "port" in foretold_failure(release)["summary"]


def test_a_new_values_key_fails_under_reuse_values_and_the_remedy_names_the_flag_that_renders(release):
    release.install(SETTINGS, values={"replicas": 1})
    release.publish("1.1.0", objects.config_map("settings", port="{{ .Values.metrics.port }}"),
                    values={"replicas": 1, "metrics": {"port": 9090}})

    remedy = foretold_failure(release)["remedy"]

    release.upgrade("--reset-then-reuse-values")
    assert "helm upgrade" in remedy and "--reset-then-reuse-values" in remedy


def test_a_refusal_by_admission_fails(release):
    def refuse_unsigned(deployment):
        return "images must be signed" if field(deployment, IMAGE).endswith("unsigned") else []

    release.install(DEPLOYMENT)
    release.publish("1.1.0", edited(DEPLOYMENT, Put(IMAGE, "registry.example/web:unsigned")))
    with admission_webhook(release.cluster, release.namespace, release.folder, refuse_unsigned):
        assert "images must be signed" in foretold_failure(release)["summary"]


def test_an_unknown_field_passes_helm_3(release):
    release.install(DEPLOYMENT)
    release.publish("1.1.0", edited(DEPLOYMENT, Put("spec.replicaCount", 2)))

    assert_foretold_success(release, validate=True)


def test_an_unknown_field_fails_helm_4(release):
    release.helm = 4
    release.install(DEPLOYMENT)
    release.publish("1.1.0", edited(DEPLOYMENT, Put("spec.replicaCount", 2)))

    assert "replicaCount" in foretold_failure(release, validate=True)["summary"]


def test_take_ownership_lets_the_chart_name_a_hand_made_object(release):
    release.helm = 4
    release.install(DEPLOYMENT)
    release.create(SETTINGS)
    release.publish("1.1.0", DEPLOYMENT, SETTINGS)

    assert "settings" in foretold_failure(release)["summary"]
    assert_foretold_success(release, "--take-ownership")


def test_an_object_in_a_namespace_that_the_same_upgrade_creates_is_no_failure(release, each_helm):
    annex = f"{release.namespace}-annex"
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS, objects.namespace(annex), edited(SETTINGS, Put("metadata.namespace", annex)))

    assert_foretold_success(release)


def test_an_object_in_a_namespace_that_nothing_creates_fails(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS, edited(SETTINGS, Put("metadata.namespace", "nowhere")))

    assert "nowhere" in foretold_failure(release)["summary"]


def test_a_binding_to_a_role_that_the_same_upgrade_creates_is_no_failure(release, each_helm):
    """The server looks the Role up only for an account that may not bind at will."""
    rights = objects.grant(["get", "list", "create", "update", "patch", "delete"],
                           ["secrets", "configmaps", "serviceaccounts", "roles", "rolebindings", "cronjobs", "jobs"],
                           ["", objects.RBAC, "batch"])
    shipped = [objects.service_account("upgrader"), objects.role("upgrader", rights),
               objects.role_binding("upgrader", "upgrader")]
    release.install(*shipped)
    release.publish("1.1.0", *shipped, objects.role("reader", objects.grant(["get"], ["configmaps"])),
                    objects.role_binding("reader", "upgrader"))
    release.env["KUBECONFIG"] = str(release.cluster.kubeconfig_for("upgrader", release.namespace))

    assert_foretold_success(release)


def test_a_value_that_only_the_same_upgrades_definition_allows_is_no_failure(release):
    group = f"{release.namespace}.example.test"

    def definition(largest):
        return objects.widget_definition(group, size={"type": "integer", "maximum": largest})

    def dawdle(_):
        """The server takes a moment to load a changed definition. Helm applies a Deployment in between."""
        time.sleep(0.5)
        return []

    release.install(definition(5))
    release.cluster.wait_for_schema(definition(5))
    release.publish("1.1.0", definition(5), objects.widget("knob", group, size=5))
    release.upgrade()
    release.publish("1.2.0", definition(10), DEPLOYMENT, objects.widget("knob", group, size=10))

    with admission_webhook(release.cluster, release.namespace, release.folder, dawdle):
        assert_foretold_success(release)


def test_a_refused_dry_run_of_shipped_is_no_failure_if_the_target_fits(release, each_helm):
    from_field = Put(f"{objects.WEB}.env[name=MODE]",
                     {"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}})
    release.install(DEPLOYMENT)
    release.patch(DEPLOYMENT, from_field)
    release.publish("1.1.0", edited(DEPLOYMENT, from_field))

    assert_foretold_success(release, *(["--force-conflicts"] if each_helm == 4 else []))


def test_the_id_of_a_failure_follows_the_targets_content(release):
    def plan_id():
        return release.plan().finding("upgrade-fails")["id"]

    release.install(DEPLOYMENT)
    release.publish("1.1.0", edited(DEPLOYMENT, Put("spec.replicas", -1)))
    first = plan_id()
    assert plan_id() == first

    release.publish("1.2.0", edited(DEPLOYMENT, Put("spec.replicas", -1), Put(IMAGE, "registry.example/web:1.2")))
    assert plan_id() != first


def test_a_dead_webhook_that_only_a_hook_would_meet_is_a_skipped_check(release):
    hook = edited(objects.service_account("hook"), Put('metadata.annotations["helm.sh/hook"]', "post-upgrade"))
    release.install(hook, objects.config_map("settings"))

    def hang_up(obj):
        if obj["kind"] == "ServiceAccount":
            raise ConnectionError
        return []

    with admission_webhook(release.cluster, release.namespace, release.folder, hang_up, "Validating",
                           ["deployments", "serviceaccounts"]):
        plan = release.plan()

    assert plan.verdict == "permit" and "failed calling webhook" in str(plan["skipped"]), plan
