"""How the time of a plan grows with ten times the input. It should take at most twelve times as long.

`python3 bench/growth.py CASE...` runs only some of: lines, objects, policies, label_keys, history, releases.
"""

import base64
import gzip
import json

from _measure import install, measure, own_processor_time, run_cases
from harness import objects as kinds
from harness.edits import Put, edited
from harness.outage import OPEN_PROXY, POLICY, install_patched
from harness.servers import encode


def compare(what, sizes, time_for):
    small, large = map(time_for, sizes)
    print(f"  ten times the {what} take {large / small:.1f} times as long", flush=True)


def lines(new):
    def time_for(count):
        release, text = new(), "".join(f"setting_{n} = value {n}\n" for n in range(count))
        config = kinds.config_map("config", file="{{ .Values.text | toJson }}")
        template = json.dumps(config).replace('"{{ .Values.text | toJson }}"', " {{ .Values.text | toJson }} ")
        release.install(template, release.upgrader(), flags=["-f", release.write("values.yaml", {"text": text})])
        release.patch(config, Put("data.file", text.replace("setting_7 = value 7", "setting_7 = patched")))
        release.publish("1.1.0", template, release.cron_job)
        return measure(f"a value of {count:,} lines, one of them patched", release, runs=3)

    compare("lines", (2000, 20000), time_for)


def objects(new):
    def time_for(count):
        release = new()
        release.publish("1.1.0", *install(release, count))
        return measure(f"{count:,} objects", release, runs=3 if count < 1000 else 1)

    times = {count: time_for(count) for count in (20, 200, 2000)}
    for sizes in ((20, 200), (200, 2000)):
        compare("objects", sizes, times.get)


def policies(new):
    """A patch within the namespace reaches none of the others. A patch that opens a port to anywhere reaches all."""
    near, far = new(), new()
    install_patched(near)
    install_patched(far)
    far.patch(POLICY, Put("spec.egress", [*POLICY["spec"]["egress"], {"ports": [{"port": 8888}]}]))
    times = {}
    for first, count in ((0, 2000), (2000, 20000)):
        for number in range(first, count):
            if number % 200 == 0:
                namespace = near.cluster.new_namespace()
            near.api.create(kinds.network_policy(f"p{number}", ingress=[kinds.allow("from", "web", 80)]), namespace)
        for release, reach in ((near, "none"), (far, "all")):
            times[reach, count] = measure(f"{count:,} policies elsewhere, {reach} reached", release, runs=3)
    for reach in ("none", "all"):
        compare(f"policies, {reach} reached,", ((reach, 2000), (reach, 20000)), times.get)


def label_keys(new):
    """Each policy selects by a key of its own, so that any two of them can select the same pod."""
    def selector(number):
        return {"podSelector": {"matchLabels": {f"part-{number}": "true"}}}

    def policy(number, count, port=8080):
        made = kinds.network_policy(
            f"p{number}", ingress=[{"from": [selector((number + 1) % count)], "ports": [{"port": port}]}],
            egress=[{"to": [selector((number - 1) % count)], "ports": [{"port": 8080}]},
                    {"ports": [{"protocol": "UDP", "port": 53}]}])
        return edited(made, Put("spec.podSelector", selector(number)["podSelector"]))

    times = {}
    for count in (50, 500):
        release, chart = new(), [policy(number, count) for number in range(count)]
        release.install(release.upgrader(), *chart)
        release.publish("1.1.0", release.cron_job, *(policy(number, count, 9090) for number in range(count)))
        times["all changed", count] = own_processor_time(f"{count} label keys, all policies changed", release)
        release.publish("1.2.0", release.cron_job, *chart)
        release.patch(chart[0], OPEN_PROXY)
        times["one patched", count] = own_processor_time(f"{count} label keys, one policy patched", release)
    for case in ("all changed", "one patched"):
        compare(f"label keys, {case},", ((case, 50), (case, 500)), times.get)


def unpacked(holder):
    return gzip.decompress(base64.b64decode(base64.b64decode(holder["data"]["release"]))).decode()


def holding(holder, record, name, **labels):
    """A copy of the Secret of a release record, with that text."""
    packed = encode(base64.b64encode(gzip.compress(record.encode())))
    return edited(kinds.secret(name, type=holder["type"], data={"release": packed}),
                  Put("metadata.labels", {**holder["metadata"]["labels"], **labels}))


def history(new):
    """Copies of the first record stand for upgrades."""
    def time_for(count):
        release = new()
        chart = install(release, 50)
        holder = release.live(release.record(1))
        record = json.loads(unpacked(holder))
        release.set_status(1, "superseded")
        for revision in range(2, count + 1):
            status = "deployed" if revision == count else "superseded"
            record["version"], record["info"]["status"] = revision, status
            release.create(holding(holder, json.dumps(record), release.record(revision)["metadata"]["name"],
                                   version=str(revision), status=status))
        release.publish("1.1.0", *chart)
        return measure(f"50 objects, {count:,} revisions", release, runs=3)

    compare("revisions", (100, 1000), time_for)


def releases(new):
    """Copies of one small release, with nothing newer: the state that a fleet is in nearly always."""
    release = new()
    release.install(POLICY, release.upgrader(), kinds.deployment("web"))
    holder = release.live(release.record(1))
    made = [release.live(obj) for obj in (POLICY, release.cron_job, kinds.deployment("web"))]
    for obj in made:
        obj["metadata"] = {key: obj["metadata"][key] for key in ("name", "labels", "annotations")}
        obj.pop("status", None)

    def time_for(count):
        for _ in range(1 if count == 100 else 100, count):
            namespace = release.cluster.new_namespace()
            for obj in made:
                release.api.create(json.loads(json.dumps(obj).replace(release.namespace, namespace)), namespace, "helm")
            record = unpacked(holder).replace(release.namespace, namespace)
            release.api.create(holding(holder, record, holder["metadata"]["name"]), namespace)
        return measure(f"-A, {count:,} releases of 3 objects", release, "-A", "--timeout", "10m", runs=2)

    compare("releases", (100, 1000), time_for)


if __name__ == "__main__":
    run_cases([lines, objects, policies, label_keys, history, releases])
