"""The values-* rules. What Helm would hide or drop is taken from a real upgrade."""

import base64
import json

import pytest

from harness import objects
from harness.charts import as_yaml
from harness.edits import Put
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY
from harness.program import TRUE_DEFAULT
from harness.tools import tool

PASSWORD = "hunter2-operator"
MIRROR = objects.config_map("mirror", all="{{ toJson .Values | b64enc }}")
SIZE = objects.config_map("settings", size="{{ .Values.size }}")


def only_if(value, template, otherwise=None):
    rest = "{{- else }}\n" + as_yaml(otherwise) if otherwise else ""
    return f"{{{{- if .Values.{value} }}}}\n{as_yaml(template)}{rest}{{{{- end }}}}\n"


def stale_keys(plan):
    return {row["key"]: row for row in plan.finding("values-stale")["facts"]["defaults"]}


def leaves(values, prefix=""):
    found = {}
    for key, value in values.items():
        found |= leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return found


def rendered_values(release, flag):
    output = json.loads(release.upgrade(flag, "--dry-run=server", "-o", "json").stdout)
    return leaves(json.loads(base64.b64decode(output["manifest"].split("all: '")[1].split("'")[0])))


def with_subchart(version, values):
    dependency = {"name": "db", "version": "1.0.0", "alias": "store",
                  "import-values": [{"child": "shared", "parent": "imported"}]}
    return {"Chart.yaml": {"apiVersion": "v2", "name": "app", "version": version, "dependencies": [dependency]},
            "charts/db/Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "1.0.0"},
            "charts/db/values.yaml": values}


def counting_helm(release):
    """Returns the program, and a function that tells how often it has rendered."""
    log = release.write("helm.log", "")
    program = release.write("counting-helm", f'#!/bin/sh\necho "$1" >>{log}\nexec {tool("helm3")} "$@"\n')
    program.chmod(0o755)
    return program, lambda: log.read_text().split().count("upgrade")


def test_the_stale_defaults_are_those_in_which_helms_two_modes_differ(release, each_helm):
    release.install(MIRROR, values={"size": 1, "mine": 1, "legacy": {"flag": True}, "same": 1, "global": {"zone": "a"}},
                    files=with_subchart("1.0.0", {"port": 1, "gone": 1, "mine": 1, "shared": {"x": 1}}),
                    flags=["--set", "mine=5,store.mine=5"])
    release.publish("1.1.0", MIRROR, values={"size": 2, "mine": 2, "extra": {"port": 9}, "same": 1,
                                             "global": {"zone": "b"}},
                    files=with_subchart("1.1.0", {"port": 2, "added": 1, "mine": 2, "shared": {"x": 2}}))

    stale = stale_keys(release.plan())

    reused, fresh = (rendered_values(release, flag) for flag in ("--reuse-values", "--reset-then-reuse-values"))
    hidden = {key for key in reused | fresh if reused.get(key) != fresh.get(key)}
    assert set(stale) == hidden - {"store.global.zone"} >= {"size", "extra.port", "legacy.flag", "store.port"}
    assert [stale[key]["change"] for key in ("size", "extra.port", "legacy.flag")] == ["changed", "new", "removed"]
    assert (stale["size"]["kept"], stale["size"]["default"]) == ("1", "2")
    assert not release.plan("--reset-then-reuse-values").findings("values-stale")


def test_a_default_frozen_earlier_is_found_without_a_render_and_no_stored_value_is_printed(release):
    release.install(SIZE, values={"size": 1, "login": "none"}, flags=["--set", f"login={PASSWORD}"])
    release.publish("1.1.0", SIZE, values={"size": 2, "login": "none"})
    release.upgrade("--reuse-values")
    helm, renders = counting_helm(release)

    plan = release.plan("--helm", helm, "--set", f"login={PASSWORD}", env=TRUE_DEFAULT)

    assert (plan.verdict, renders(), plan.findings("version-ships-dark")) == ("permit", 0, []), plan
    assert stale_keys(plan) == {
        "size": {"key": "size", "change": "changed", "kept": None, "default": "2", "frozenEarlier": True}}
    assert PASSWORD not in plan.output


def test_a_second_render_is_made_only_where_a_default_is_hidden(release):
    release.install(SIZE, values={"size": 1}, flags=["--set", "size=7"])
    helm, renders = counting_helm(release)
    release.publish("1.1.0", SIZE, values={"size": 2})
    assert (release.plan("--helm", helm).findings("values-stale"), renders()) == ([], 1)

    release.publish("1.2.0", SIZE, values={"size": 2, "added": 1})
    assert (list(stale_keys(release.plan("--helm", helm))), renders()) == (["added"], 3)


def test_generated_values_are_no_difference(release):
    noisy = objects.config_map("noisy", token="{{ randAlphaNum 12 }}", at="{{ now | unixEpoch }}")
    mixed = objects.config_map("mixed", id="{{ uuidv4 }}", size="{{ .Values.size }}")
    release.install(noisy, mixed, values={"size": 1})
    release.publish("1.1.0", noisy, mixed, values={"size": 2})

    assert release.plan().finding("values-stale")["facts"]["objects"] == [
        {"object": "ConfigMap mixed", "effect": "differs", "fields": "data.size"}]


def test_no_third_render_is_made_where_what_differs_is_as_it_was_shipped(release):
    noisy = objects.config_map("noisy", token="{{ randAlphaNum 0 }}")
    release.install(noisy, SIZE, values={"size": 1})
    release.publish("1.1.0", noisy, SIZE, values={"size": 2})
    helm, renders = counting_helm(release)

    assert (len(release.plan("--helm", helm).finding("values-stale")["facts"]["objects"]), renders()) == (1, 2)


def test_a_name_made_at_random_is_no_difference(release):
    named = objects.config_map("run-{{ randNumeric 12 }}")
    release.install(named, SIZE, values={"size": 1})
    release.publish("1.1.0", named, SIZE, values={"size": 2})

    assert [effect["effect"] for effect in release.plan().finding("values-stale")["facts"]["objects"]] == ["differs"]


def test_policies_that_a_new_default_turns_on_are_named_in_a_warning(release):
    templates = SIZE, only_if("policies", POLICY)
    release.install(*templates, values={"size": 1, "policies": False})
    release.publish("1.1.0", *templates, values={"size": 1, "policies": True})

    plan = release.plan()

    finding = plan.finding("values-stale")
    assert (plan.verdict, finding["action"]) == ("permit", "warn")
    assert "NetworkPolicy worker is missing" in finding["detail"] and "would refuse" in finding["detail"]


@pytest.mark.parametrize("template, harm", [
    (only_if("keep", FIXED_POLICY, POLICY), "cut"), (only_if("keep", FIXED_POLICY), "open")], ids=["rule", "isolation"])
def test_losing_what_new_defaults_would_keep_holds(release, template, harm):
    release.install(FIXED_POLICY)
    release.publish("1.1.0", template, values={"keep": True})

    finding = release.plan().finding("values-stale")

    assert finding["action"] == "hold" and f"would {harm}" in finding["summary"], finding
    assert release.plan("--reset-then-reuse-values").verdict == "permit"
    release.upgrade("--reuse-values")
    assert len(release.live(POLICY, "spec.egress") or []) < 2


def test_a_connection_that_the_chart_drops_either_way_is_not_blamed_on_values(release):
    release.install(FIXED_POLICY, SIZE, values={"size": 1})
    release.publish("1.1.0", POLICY, SIZE, values={"size": 2})

    plan = release.plan()

    assert plan.finding("flow-cut") and (plan.verdict, plan.finding("values-stale")["action"]) == ("permit", "warn")


def test_a_render_that_fails_on_a_new_key_names_it_and_the_flag_that_works(release):
    release.install(SIZE, values={"size": 1})
    release.publish("1.1.0", objects.config_map("settings", port="{{ .Values.metrics.port }}"),
                    values={"size": 1, "metrics": {"port": 9090}, "other": 1})

    finding = release.plan().finding("upgrade-fails")

    assert finding["summary"].endswith("default for metrics.port") and "--reset-then-reuse-values" in finding["remedy"]
    assert release.upgrade("--reuse-values", check=False).returncode == 1
    release.upgrade("--reset-then-reuse-values")


def test_only_a_hold_that_new_defaults_would_lift_says_so(release):
    other = objects.config_map("other")
    release.install(POLICY, other)
    release.patch(POLICY, OPEN_PROXY)
    release.patch(other, Put("data.mode", "slow"))
    release.publish("1.1.0", only_if("proxy", FIXED_POLICY, POLICY), other, values={"proxy": True})

    plan = release.plan()

    assert "--reuse-values hides it" in plan.finding("patch-reverted", "worker")["remedy"]
    assert "hides it" not in plan.finding("patch-reverted", "other")["remedy"]


def test_a_hold_with_no_newer_version_leads_to_the_fix_that_an_earlier_upgrade_froze(release):
    release.install(POLICY)
    release.publish("1.1.0", only_if("proxy", FIXED_POLICY, POLICY), values={"proxy": True})
    release.upgrade("--reuse-values")
    release.patch(POLICY, OPEN_PROXY)

    assert "--to 1.1.0" in release.plan().finding("patch-reverted")["remedy"]
    assert "--reuse-values hides it" in release.plan("--to", "1.1.0").finding("patch-reverted")["remedy"]


@pytest.mark.parametrize("flags, lost", [
    ("--reset-values", ["auth.login", "size"]), ("--set size=9", ["auth.login"]), ("", [])])
def test_overrides_that_the_upgrader_discards_hold(release, flags, lost):
    defaults = {"size": 1, "level": 3, "auth": {"login": ""}}
    login = objects.secret("login", stringData={"login": "{{ .Values.auth.login }}"})
    release.install(SIZE, login, release.upgrader(flags=flags), values=defaults,
                    flags=["--set", f"size=5,level=3,auth.login={PASSWORD}"])
    release.publish("1.1.0", SIZE, login, release.cron_job, values=defaults)

    plan = release.plan()

    assert [row["key"] for found in plan.findings("values-lost") for row in found["facts"]["overrides"]] == lost
    assert plan.verdict == ("hold" if lost else "permit") and PASSWORD not in plan.output
    release.upgrade(*flags.split())
    assert (PASSWORD in release.run_helm("get", "values", "app").stdout) == (not lost)


def test_an_override_that_the_upgraders_own_value_outranks_is_a_warning(release):
    flags = "--reuse-values --set size=9,level=3"
    release.install(SIZE, release.upgrader(flags=flags), flags=["--set", "size=5,level=3,other=1"])

    assert release.plan().finding("values-replaced")["facts"]["overrides"] == [{"key": "size"}]
    assert release.plan().verdict == "permit"
    assert not release.plan("--set", "size=5,other=2").findings("values-replaced")
    release.upgrade(*flags.split())
    assert not release.plan().findings("values-replaced")


def test_an_override_that_the_chart_has_renamed_is_told_with_its_new_name(release):
    common = {"podLabels": {"team": "a"}, "extra": {}}
    release.install(SIZE, values={"size": 1, "dbLogin": "app", **common},
                    flags=["--set", f"size=2,dbLogin={PASSWORD},podLabels.tier=b,extra.any=c"])
    release.publish("1.1.0", SIZE, values={"size": 1, "db": {"login": "app"}, **common})

    plan = release.plan("--reset-then-reuse-values")

    assert plan.finding("values-unknown")["facts"]["overrides"] == [{"key": "dbLogin", "likelyName": "db.login"}]
    assert plan.verdict == "permit" and PASSWORD not in plan.output


def test_values_are_compared_with_the_intended_ones(release):
    release.install(SIZE, values={"size": 1, "level": 1, "mode": "a", "login": ""},
                    flags=["--set", f"size=2,login={PASSWORD}"])

    plan = release.plan("--intended-values", release.write("a.yaml", {"size": 3, "level": 1, "mode": "intended-mode"}))

    assert {row["key"]: row["departure"] for row in plan.finding("values-differ")["facts"]["overrides"]} == {
        "size": "differs", "mode": "missing", "login": "extra"}
    assert plan.verdict == "permit" and PASSWORD not in plan.output and "intended-mode" not in plan.output
    agreeing = release.write("b.yaml", {"size": 2, "login": PASSWORD})
    assert not release.plan("--intended-values", agreeing).findings("values-differ")
    assert "not a map" in release.plan("--intended-values", release.write("c.yaml", "[1]")).why_unknown()
    assert "absent.yaml" in release.plan("--intended-values", release.folder / "absent.yaml").why_unknown()
