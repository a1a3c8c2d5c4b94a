"""The benchmark of public charts is a judge of driftgate, so it must see what really happens."""

import json
import runpy
import sys

from harness import objects
from harness.charts import pack, write_chart
from harness.edits import Put, edited
from harness.tools import ROOT, run

HOOK = edited(objects.job("migrate"), Put("metadata.annotations", {"helm.sh/hook": "pre-install,pre-upgrade"}))
READER = objects.role("reader", objects.grant(["get"], ["pods"]), kind="ClusterRole")
CLAIM = objects.resource("v1", "PersistentVolumeClaim", "data", spec={
    "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
DRAWN = objects.resource("v1", "Secret", "drawn", stringData={"token": "{{ randAlphaNum 16 }}"})
SIZED = objects.config_map("sized", size="{{ .Values.size }}", owner='{{ required "no owner" .Values.owner }}')


def test_each_pair_is_upgraded_both_ways_and_compared_with_what_happened(tmp_path):
    def publish(version, size, *templates):
        chart = write_chart(tmp_path / version, "tiny", version, [HOOK, READER, SIZED, *templates], {"size": size})
        pack(chart, "tiny", tmp_path / f"tiny-{version}.tgz")

    publish("1.9.0", 1, CLAIM)
    publish("1.10.0", 2, objects.service("web"))
    publish("1.11.0", 2, edited(objects.service("web"), Put("spec.type", "Sideways")))
    (tmp_path / "tiny.values.yaml").write_text("owner: me")

    done = run(sys.executable, ROOT / "bench" / "charts.py", tmp_path, "--results", tmp_path / "results")

    results = [json.loads(line) for line in (tmp_path / "results" / "results.jsonl").read_text().splitlines()]
    plain, reused, *refused = results
    assert plain["changes"] == ["update ConfigMap sized", "delete PersistentVolumeClaim data", "create Service web"]
    assert reused["changes"] == plain["changes"][1:]
    assert plain["harm"] == reused["harm"] == ["PersistentVolumeClaim data was deleted"]
    assert [(result["new"], result["verdict"], "Sideways" in result["failure"]) for result in refused] == [
        ("1.11.0", "hold", True)] * 2
    assert ["by", "upgrade-fails", "2"] in [line.split() for line in done.stdout.splitlines()]
    assert ": upgrade-fails: " in done.stdout.splitlines()[-1]


def test_a_quick_run_counts_warnings_and_really_upgrades_only_where_there_is_a_finding(tmp_path):
    def publish(version, *templates):
        pack(write_chart(tmp_path / version, "tiny", version, templates), "tiny", tmp_path / f"tiny-{version}.tgz")

    publish("1.0.0", objects.config_map("plain", size="1"))
    publish("1.1.0", objects.config_map("plain", size="2"), DRAWN)
    publish("1.2.0", objects.config_map("plain", size="2"), DRAWN)

    done = run(sys.executable, ROOT / "bench" / "charts.py", tmp_path, "--mode", "plain", "--quick",
               "--results", tmp_path / "results")

    quiet, warned = map(json.loads, (tmp_path / "results" / "results.jsonl").read_text().splitlines())
    assert (quiet["upgraded"], quiet["warnings"], quiet["changes"]) == (False, [], [])
    assert (warned["verdict"], warned["harm"]) == ("permit", ["Secret drawn has another token"])
    [warning] = warned["warnings"]
    assert "drawn" in (tmp_path / "results" / "tiny-1.1.0-1.2.0-plain" / "report.txt").read_text()
    counts = " ".join(done.stdout.split())
    assert "that were only planned 1" in counts
    assert f"upgrades with any warning 1 by {warning['rule']} 1" in counts
    assert "held: 0 of 2 (0.0%)" in counts and "with any warning: 1 of 2 (50.0%)" in counts


def test_a_change_that_is_missed_or_made_up_is_a_mismatch():
    effects = runpy.run_path(str(ROOT / "bench" / "_effects.py"))

    def live(revision, **modes):
        marks = [Put("metadata.annotations", {"meta.helm.sh/release-name": "app"}),
                 Put("metadata.resourceVersion", revision)]
        return {effects["key_of"]("v1", "ConfigMap", {"name": name}):
                edited(objects.config_map(name, mode=mode), *marks) for name, mode in modes.items()}

    reported = [{"object": {"apiVersion": "v1", "kind": "ConfigMap", "name": name}, "change": "update"}
                for name in ("right", "same")]
    assert effects["mismatches"](reported, live("1", right="a", same="a", missed="a"),
                                 live("2", right="b", same="a", missed="b")) == [
        "ConfigMap missed: predicted no change, really update of data.mode",
        "ConfigMap same: predicted update, really no change"]
