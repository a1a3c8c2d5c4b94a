"""What differs between releases of Helm. The real upgrade is the judge, so these pass under any of them."""

import pytest

from harness import objects
from harness.charts import write_chart
from harness.edits import Put, edited
from harness.harm import NEW_IMAGE, about, assert_permit
from harness.objects import POD, WEB, config_map
from harness.tools import helm_version, run, tool

pytestmark = pytest.mark.both_helms

BASE = config_map("base")


def hook(obj, events="pre-upgrade", deletion=None):
    policy = {"helm.sh/hook-delete-policy": deletion} if deletion else {}
    return edited(obj, Put("metadata.annotations", {"helm.sh/hook": events, **policy}))


def generated(obj):
    return {**obj, "metadata": {"generateName": "run-"}}


def misspelt(obj):
    return {**obj, "dat": {"mode": "slow"}}


def pod_limit(name, memory):
    """A field that Kubernetes 1.32 added."""
    return edited(objects.deployment(name), Put(f"{POD}.resources", {"limits": {"memory": memory}}))


def exposed(name, port):
    return objects.resource("v1", "Service", name, spec={"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]})


def failure_cases(release):
    """By the name of the object that may fail: (what is installed, what the next version has in its place)."""
    definition = objects.widget_definition(f"{release.namespace}.example.test")
    port = 30100 + 2 * int(release.namespace.removeprefix("lab"))
    repeated_key = edited(objects.deployment("repeated-key"), Put(f"{WEB}.env", [{"name": "A"}, {"name": "A"}]))
    return {
        "new-twice": ([], [config_map("new-twice")] * 2),
        "old-twice": ([config_map("old-twice")], [config_map("old-twice")] * 2),
        "bad-copy": ([config_map("bad-copy")], [config_map("bad-copy", **{"a b": "c"}), config_map("bad-copy")]),
        "hook-too": ([], [hook(config_map("hook-too")), config_map("hook-too")]),
        "hook-gone": ([], [hook(config_map("hook-gone"), deletion="hook-succeeded"), config_map("hook-gone")]),
        "runs-twice": ([], [hook(config_map("runs-twice"), "pre-upgrade,post-upgrade", "hook-failed")]),
        "strict-hook": ([], [hook(misspelt(config_map("strict-hook")))]),
        "repeated-key": ([hook(objects.deployment("repeated-key"), "pre-install")], [hook(repeated_key)]),
        "": ([], [hook(generated(BASE), deletion="hook-failed")]),
        definition["metadata"]["name"]: ([hook(definition, "pre-install")], [hook(definition)]),
        "misspelt": ([], [misspelt(config_map("misspelt"))]),
        "new-field": ([pod_limit("new-field", "7Gi")], [pod_limit("new-field", "8Gi")]),
        "same-field": ([pod_limit("same-field", "7Gi")], [edited(pod_limit("same-field", "7Gi"), NEW_IMAGE)]),
        "taker": ([exposed("giver", port)], [exposed("giver", port + 1), exposed("taker", port)]),
    }


def foretold_and_real(release, *flags):
    """The plan, having checked that it foretells a failure just where the real upgrade fails."""
    plan = release.plan(*flags)
    upgrade = release.upgrade("--reuse-values", *flags, check=False, validate=True)
    assert bool(plan.findings("upgrade-fails")) == (upgrade.returncode != 0), f"{plan}\n{upgrade.stderr}"
    return plan


def test_just_those_objects_are_said_to_fail_on_which_this_helm_fails(release, each_helm):
    """One plan judges all the cases. Helm stops at the first failure, so each gets an upgrade of its own."""
    cases = failure_cases(release)

    def chart(*changed):
        return [BASE, *(obj for name, versions in cases.items() for obj in versions[name in changed])]

    def fails(number, name):
        release.publish(f"2.{number}.0", *chart(name))
        return release.upgrade("--reuse-values", check=False).returncode != 0

    release.install(*chart())
    release.publish("1.1.0", *chart(*cases))
    plan = release.plan()

    real = {name for number, name in enumerate(cases) if fails(number, name)}
    assert {finding["object"]["name"] for finding in plan.findings("upgrade-fails")} == real, plan
    assert "bad-copy" in real and not real & {"old-twice", "hook-gone", "same-field", "taker"}


def test_a_hook_with_a_generated_name_fails_where_helm_would_delete_it(release):
    release.install(BASE)
    release.publish("1.1.0", BASE, hook(generated(BASE)))

    assert "no name" in foretold_and_real(release).finding("upgrade-fails")["summary"]


def test_helm_validates_the_items_of_a_list_unless_it_is_told_not_to(release):
    def listed(item):
        return {"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "item"}, **item}]}

    release.install(BASE, listed({}))
    release.publish("1.1.0", BASE, listed({"data": {"mode": "slow"}}))
    assert_permit(foretold_and_real(release))

    release.publish("1.2.0", BASE, listed(misspelt({})))
    assert "unknown field" in foretold_and_real(release).finding("upgrade-fails")["summary"]

    release.create(release.upgrader(flags="--reuse-values --disable-openapi-validation"))
    assert_permit(release.plan())
    release.upgrade("--reuse-values", validate=False)


def test_a_null_label_is_no_patch_and_a_label_beside_it_meets_the_fate_that_this_helm_gives_it(release):
    labelled = edited(BASE, Put("metadata.labels", {"tier": "web", "zone": None}),
                      Put("metadata.annotations", {"team": "red", "note": None}))
    release.install(labelled)
    release.publish("1.1.0", labelled)
    assert assert_permit(release.plan()).patches() == []

    release.patch(BASE, Put("metadata.labels.tier", "db"))
    assert release.plan().findings("patch-reverted")
    release.patch(BASE, Put("metadata.labels.tier", "web"))
    plan = release.plan()
    release.upgrade()
    assert bool(plan.findings("patch-reverted")) == (release.live(BASE, "metadata.labels.tier") is None), plan


def test_an_object_whose_api_version_changes_holds_just_where_helm_deletes_it(release):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    scaler = objects.resource("autoscaling/v1", "HorizontalPodAutoscaler", "web",
                              spec={"scaleTargetRef": target, "maxReplicas": 3})
    release.helm = 4
    release.install(objects.deployment("web"), scaler)
    release.publish("1.1.0", objects.deployment("web"), {**scaler, "apiVersion": "autoscaling/v2"})

    plan = foretold_and_real(release)

    assert bool(plan.findings("object-deleted")) == (release.live(scaler) is None), plan
    assert (plan.verdict == "permit") == (release.live(scaler) is not None), plan


def test_an_object_that_is_also_a_hook_is_deleted_or_made_anew_with_it(release):
    goes, renewed = config_map("goes"), config_map("renewed")
    release.install(goes, renewed)
    release.patch(renewed, Put("data.extra", "1"))
    release.publish("1.1.0", goes, hook(goes, "post-upgrade", "before-hook-creation,hook-succeeded"),
                    renewed, hook(renewed))

    plan = foretold_and_real(release)

    assert (release.live(goes), release.live(renewed, "data.extra")) == (None, None)
    assert about(plan["findings"], "hold") == [("object-deleted", "ConfigMap", "goes"),
                                               ("patch-reverted", "ConfigMap", "renewed")], plan


def test_an_object_that_moves_to_another_group_is_left_behind_just_where_helm_leaves_it(release):
    old, new = (f"{name}.{release.namespace}.example.test" for name in ("old", "new"))
    for group in (old, new):
        release.cluster.define(objects.widget_definition(group))
    release.install(BASE, objects.widget("knob", old))
    release.publish("1.1.0", BASE, objects.widget("knob", new))

    changes = foretold_and_real(release)["changes"]

    assert len(changes) == (1 if release.live(objects.widget("knob", old)) else 2), changes


def test_a_kind_that_this_helm_lacks_is_patched_like_a_custom_resource(release):
    """Kubernetes 1.34 added the kind. Taking ownership does not make the patch of an upgrade look at live."""
    device_class = objects.resource("resource.k8s.io/v1", "DeviceClass", release.namespace,
                                    spec={"selectors": [{"cel": {"expression": "true"}}]})
    group = f"{release.namespace}.example.test"
    release.cluster.define(objects.widget_definition(group))
    knob = objects.widget("knob", group)
    release.install(device_class, knob)
    release.patch(device_class, Put("spec.selectors", [{"cel": {"expression": "false"}}]))
    release.patch(knob, Put("spec.size", 2))
    release.publish("1.1.0", device_class, knob)
    flags = ["--take-ownership"] if "--take-ownership" in release.run_helm("upgrade", "--help").stdout else []

    plan = foretold_and_real(release, *flags)

    reverted = release.live(device_class, "spec.selectors") == device_class["spec"]["selectors"]
    assert bool(plan.findings("patch-reverted", name=release.namespace)) == reverted, plan
    assert release.live(knob, "spec.size") == 2 and plan.findings("patch-survives", name="knob"), plan


def test_a_floating_tag_permits_a_plain_chart_and_names_the_row_that_it_leaves_open(release):
    plain = [BASE, hook(config_map("migrate")), objects.deployment("web"),
             release.upgrader(Put("spec.jobTemplate.spec.template.spec.containers[name=run].image", "alpine/helm:3"))]
    release.install(*plain)
    release.publish("1.1.0", *plain, config_map("new"))
    assert_permit(release.plan())

    release.publish("1.2.0", *plain, edited(config_map("new"), Put("metadata.labels", {"a": "b", "c": None})))
    why = release.plan().why_unknown()
    assert "only Helm 3.18 or later" in why and "driftgate/helm-version" in why


@pytest.mark.parametrize("action, values", [
    ("mustToYaml 1", {}), ("toJson .Values.map", {"map": {"unset": None, "set": 1}}),
    ("toJson .Values.map", {"map": {}})])
def test_another_helm_renders_only_what_it_renders_alike(release, action, values):
    template = config_map("settings", text=f"{{{{ {action} | b64enc }}}}")
    release.install(BASE, release.upgrader())
    folder = write_chart(release.folder / "alone", "app", "1.0.0", [template], values)
    renders = {run(tool(f"helm{major}"), "template", folder, env=release.env, check=False).stdout.strip()
               for major in (3, 4)}
    release.publish("1.1.0", BASE, release.cron_job, template, values=values)

    plan = release.plan("--helm", tool("helm4"), "--reset-then-reuse-values")

    if len(renders) == 1:
        assert_permit(plan)
    else:
        assert helm_version(3) in plan.why_unknown() and "--helm PATH" in plan.why_unknown()
