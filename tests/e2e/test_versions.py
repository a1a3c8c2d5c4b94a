"""version-ships-dark, version-collision and the ledger."""

import json

import pytest

from harness import objects
from harness.charts import pack, write_chart

WEB = objects.config_map("web", image="web:{{ .Values.tag }}")
OTHER = objects.config_map("web", image="other:{{ .Values.tag }}")
VALUES = {"tag": "1"}
RULES = "version-ships-dark", "version-collision"


def files_in(finding):
    return [row["file"] for row in finding["facts"]["files"]]


def ledger(release):
    return json.loads(release.state["data"]["state.json"])["ledger"]


def add_archive(release, listed_as, version, template):
    folder = write_chart(release.folder / "extra", "app", version, [template], VALUES)
    release.repository.add(pack(folder, "app", release.repository.folder / "extra.tgz"), "app", listed_as)


def subchart(version, port):
    dependency = {"name": "db", "version": "1.0.0", "alias": "store", "condition": "store.enabled"}
    return {"Chart.yaml": {"apiVersion": "v2", "name": "app", "version": version, "appVersion": 2,
                           "dependencies": [dependency]},
            "charts/db/Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "1.0.0"},
            "charts/db/values.yaml": {"port": port}, "values.schema.json": "{}", "files/a.txt": "\ufeffa"}


def test_packaging_the_same_files_again_is_no_collision(release, each_helm):
    release.install(WEB, values=VALUES, files=subchart("1.0.0", 1))
    release.publish("1.1.0", WEB, values=VALUES, files=subchart("1.1.0", 1))
    release.reconcile()
    release.repository.entries.clear()
    for version in ("1.0.0", "1.1.0"):
        before = release.repository.archive("app", version).read_bytes()
        release.run_helm("package", release.folder / version / "app", "-d", release.repository.folder)
        assert release.repository.archive("app", version).read_bytes() != before
        release.repository.add(release.repository.archive("app", version), "app", version)

    plan = release.plan()

    assert (plan.verdict, plan["findings"]) == ("permit", []), plan
    assert plan["skipped"] == []
    assert any("subcharts" in skipped["cause"] for skipped in release.plan("--to", "1.0.0")["skipped"])


def test_an_installed_version_that_is_published_again_ships_dark_and_holds_nothing_back(release):
    release.install(WEB, values=VALUES)
    release.publish("1.0.0", WEB, values=VALUES, files={"README.md": "Read me."})
    assert release.plan().finding("version-ships-dark")["action"] == "info"

    release.publish("1.0.0", OTHER, values={"tag": "2"})
    finding = release.plan().finding("version-ships-dark")
    assert (finding["action"], files_in(finding)) == ("warn", ["templates/000.yaml", "values.yaml", "README.md"])

    release.publish("1.1.0", OTHER, values=VALUES)
    plan = release.plan()
    assert plan.finding("version-ships-dark") and (plan.verdict, plan["chart"]["target"]) == ("permit", "1.1.0")

    release.publish("1.0.0", WEB, values="tag: [")
    plan = release.plan()
    assert plan.verdict == "permit" and "values.yaml" in str(plan["skipped"]), plan

    release.repository.archive("app", "1.0.0").unlink()
    plan = release.plan()
    assert plan.verdict == "permit" and "404" in str(plan["skipped"])


@pytest.mark.parametrize("mode", ["--reuse-values", "--reset-then-reuse-values"])
def test_values_are_compared_only_where_the_record_has_the_charts_own(release, mode):
    release.install(WEB, values=VALUES)
    release.publish("1.1.0", WEB, values={"tag": "2"})
    release.upgrade(mode)
    release.publish("1.1.0", WEB, values={"tag": "3"})

    plan = release.plan()

    if mode == "--reuse-values":
        assert not plan.findings(*RULES) and "values.yaml" in str(plan["skipped"])
    else:
        assert files_in(plan.finding("version-ships-dark")) == ["values.yaml"]


def test_the_ledger_shows_a_change_that_the_record_cannot(release):
    release.install(WEB, values=VALUES, files=subchart("1.0.0", 1))
    release.reconcile()
    release.publish("1.0.0", WEB, values=VALUES, files=subchart("1.0.0", 2))

    assert files_in(release.plan().finding("version-ships-dark")) == ["charts/db/values.yaml"]


def test_a_target_that_changes_after_its_first_sighting_holds_until_it_is_accepted(release):
    release.install(WEB, release.upgrader(flags="--reset-then-reuse-values"), values=VALUES)
    release.publish("1.1.0", WEB, release.cron_job, values=VALUES)
    release.plan()
    assert release.state is None
    assert release.reconcile().verdict == "permit"
    assert [entry["version"] for entry in ledger(release)["sightings"]] == ["1.0.0", "1.1.0"]

    release.publish("1.1.0", WEB, release.cron_job, values="# The image.\ntag: '1'\n")
    assert release.plan().finding("version-collision")["action"] == "info"

    release.publish("1.1.0", WEB, release.cron_job, values={"tag": "2"})
    release.reconcile()
    finding = release.reconcile().finding("version-collision")
    assert (finding["action"], files_in(finding), release.paused) == ("hold", ["values.yaml"], True)

    assert release.driftgate("accept", finding["id"], "--reason", "it is the fix").code == 0
    assert release.reconcile().verdict == "permit"
    release.upgrade("--reset-then-reuse-values")
    assert not release.reconcile().findings(*RULES)


def test_a_version_listed_twice_collides_only_with_different_content(release):
    release.install(WEB, values=VALUES)
    release.publish("1.1.0", WEB, values=VALUES)
    add_archive(release, "1.1.0", "1.1.0", WEB)
    assert not release.plan().findings(*RULES)

    release.repository.entries["app"].pop()
    add_archive(release, "1.1.0", "1.1.0", OTHER)
    plan = release.plan()
    assert plan.verdict == "hold" and files_in(plan.finding("version-collision")) == ["templates/000.yaml"]


def test_an_archive_that_is_not_the_one_promised_holds(release):
    release.install(WEB, values=VALUES)
    add_archive(release, "1.1.0", "1.0.9", WEB)
    assert "that it is 1.0.9" in release.plan().finding("version-collision")["summary"]

    release.publish("1.2.0", WEB, values=VALUES)
    release.repository.entries["app"][-1]["digest"] = "ab" * 32
    release.repository.write_index()
    plan = release.reconcile()
    assert plan.verdict == "hold" and "digest" in plan.finding("version-collision")["summary"]
    assert [entry["version"] for entry in ledger(release)["sightings"]] == ["1.0.0"]


def test_versions_that_differ_in_build_metadata_tie_unless_one_is_asked_for(release):
    release.install(WEB, values=VALUES)
    release.publish("5.0.0+a", WEB, values=VALUES)
    release.publish("5.0.0+b", OTHER, values=VALUES)

    assert "5.0.0+a and 5.0.0+b tie" in release.plan().finding("version-collision")["summary"]
    exact = release.plan("--to", "5.0.0+b")
    assert (exact.verdict, exact["chart"]["target"], exact.findings(*RULES)) == ("permit", "5.0.0+b", [])
