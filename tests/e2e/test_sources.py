"""Where the release, the target chart and the values come from."""

import pytest

from harness import objects
from harness.edits import Put
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY


def test_a_release_kept_in_config_maps_is_read(release, each_helm):
    release.env["HELM_DRIVER"] = "configmap"
    release.install(POLICY)
    del release.env["HELM_DRIVER"]
    assert release.live(release.record(1)) is None
    release.patch(POLICY, OPEN_PROXY)
    release.publish("1.1.0", FIXED_POLICY)

    assert release.plan().findings("patch-adopted", name="worker")


def test_revisions_are_ordered_as_numbers(release):
    release.install(POLICY)
    for _ in range(8):
        release.upgrade()
    release.publish("1.1.0", FIXED_POLICY)
    release.upgrade()

    plan = release.plan()

    assert (plan["revision"], plan["chart"]["installed"], plan.patches()) == (10, "1.1.0", [])


@pytest.mark.parametrize("form", ["folder", "archive"])
def test_a_local_chart_is_the_target(release, form):
    release.install(POLICY)
    release.patch(POLICY, OPEN_PROXY)
    folder = release.publish("1.1.0", FIXED_POLICY)

    plan = release.plan("--chart", folder if form == "folder" else release.repository.archive("app", "1.1.0"))

    assert (plan.verdict, plan["chart"]["target"]) == ("permit", "1.1.0"), plan
    assert plan.findings("patch-adopted", name="worker")


def test_the_target_is_the_newest_stable_version_unless_another_is_asked_for(release):
    release.install(POLICY)
    for version in ("1.10.0", "2.0.0-rc.1", "1.9.0", "1.9.1"):
        release.publish(version, POLICY)

    assert release.plan()["chart"]["target"] == "1.10.0"
    for asked, chosen in [("1.9.0", "1.9.0"), ("~1.9", "1.9.1"), ("2.0.0-rc.1", "2.0.0-rc.1")]:
        assert release.plan("--to", asked)["chart"]["target"] == chosen
    assert "3.0.0" in release.plan("--to", "3.0.0").why_unknown()


@pytest.mark.parametrize("flags", [
    "--reuse-values",
    "--reset-values",
    "--reset-then-reuse-values",
    "--set size=7",
    "--set size=7,tags={a,b} --set size=8",
    r"--set nested.dotted\.tag=x\,y --set tags[1]=b",
    "--set level=null",
    "-f first.yaml -f second.yaml",
    "--reset-values --set size=9 --values first.yaml",
])
def test_values_flags_give_the_objects_that_helm_gives(release, flags):
    """A patch on a field that lists all values makes the report show that field as the upgrade would leave it."""
    mirror = objects.config_map("mirror", all="""{{ range $k, $v := .Values }}{{ $k }}={{ $v }};{{ end }}""")
    release.install(mirror, values={"size": 1, "level": "red", "shape": "round"}, flags=["--set", "level=blue"])
    release.publish("1.1.0", mirror, values={"size": 2, "level": "green", "shape": "square", "added": True})
    release.patch(mirror, Put("data.all", "by hand"))
    files = {"first.yaml": "{size: 3, enabled: yes, mode: 0755}", "second.yaml": "{size: 4, quoted: '5'}"}
    words = [release.write(word, files[word]) if word in files else word for word in flags.split()]

    plan = release.plan(*words)

    release.upgrade(*words, *([] if "-values" in words[0] else ["--reuse-values"]))
    assert plan.finding("patch-reverted")["values"]["after"] == release.live(mirror, "data.all")


def test_helm_does_not_discover_the_api_again_for_each_object(release):
    maps = [objects.config_map(f"map{number}") for number in range(20)]
    release.install(*maps)
    release.publish("1.1.0", *maps)

    with release.cluster.audit() as events:
        assert release.plan().verdict == "permit"

    assert len([event for event in events if event["requestURI"].split("?")[0] == "/apis"]) < len(maps)
