"""Passwords with innocent names and looks, in every place where a patch or a value can be.

A canary has one of three origins. One that only the live object or the user's values have may be shown to a person,
and to no one else. One that is in a Secret may be shown to nobody.
"""

import base64
import hashlib
import json
import random
import re

from harness import objects
from harness.edits import Append, Put, edited
from harness.outage import POLICY
from harness.program import TRUE_DEFAULT
from harness.reports import check_schema, receiving
from harness.servers import encode

GROUP = "canaries.test"
POD, WEB = objects.POD, objects.WEB
UPGRADER = f"spec.jobTemplate.{POD}.containers[name=run]"
FILE = "".join(f"setting_{number} = on\n" for number in range(12))


def places(name):
    """For each place, the object and the edit that puts a text there. `name` keeps the origins' objects apart."""
    def variable(key, text):
        return Append(f"{WEB}.env", {"name": key, "value": text})

    def mount(text):
        return Append(f"{WEB}.volumeMounts", {"name": "scratch", **text})

    def probe(kind, **action):
        return Put(f"{WEB}.{kind}Probe", action)

    web = edited(objects.deployment(name), Put(f"{POD}.volumes", [{"name": "scratch", "emptyDir": {}}]))
    files, widget = objects.config_map(name, file=FILE, mode="fast"), objects.widget(name, GROUP, note="plain")
    return {
        "new variable": (web, lambda text: variable("EXTRA", text)),
        "old variable": (web, lambda text: Put(f"{WEB}.env[name=MODE].value", text)),
        "part of a variable": (web, lambda text: variable("UPSTREAM", f"host=db user=app with={text}")),
        "argument": (web, lambda text: Append(f"{WEB}.args", f"--login={text}")),
        "bare argument": (web, lambda text: Append(f"{WEB}.args", text)),
        "command": (web, lambda text: Put(f"{WEB}.command", ["sh", "-c", f"serve {text}"])),
        "folder": (web, lambda text: Put(f"{WEB}.workingDir", f"/srv/{text}")),
        "mount path": (web, lambda text: mount({"mountPath": f"/run/{text}"})),
        "sub-path": (web, lambda text: mount({"mountPath": "/part", "subPath": text})),
        "probe's header": (web, lambda text: probe("liveness", httpGet={
            "port": 80, "httpHeaders": [{"name": "X-Who", "value": text}]})),
        "probe's command": (web, lambda text: probe("readiness", exec={"command": ["ping", text]})),
        "init container": (web, lambda text: Put(f"{POD}.initContainers", [
            {"name": "first", "image": "registry.example/first:1", "args": [text]}])),
        "volume": (web, lambda text: Append(f"{POD}.volumes", {"name": "host", "hostPath": {"path": f"/{text}"}})),
        "toleration": (web, lambda text: Put(f"{POD}.tolerations", [{"key": "a", "value": text}])),
        "pod's annotation": (web, lambda text: Put("spec.template.metadata.annotations.note", text)),
        "pod's label": (web, lambda text: Put("spec.template.metadata.labels.note", text)),
        "annotation": (files, lambda text: Put("metadata.annotations.note", text)),
        "label": (files, lambda text: Put("metadata.labels.note", text)),
        "line of a file": (files, lambda text: Put("data.file", f"{FILE}login {text}\n")),
        "old key": (files, lambda text: Put("data.mode", text)),
        "key with a typed name": (files, lambda text: Put("data.image", text)),
        "custom field": (widget, lambda text: Put("spec.note", text)),
        "custom field with a typed name": (widget, lambda text: Put("spec.type", text)),
        "custom list": (widget, lambda text: Put("spec.peers", [{"as": text}])),
    }


class Canaries:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.planted = {}  # text: (origin, place)

    def new(self, origin, place, text=None):
        """Too short and plain for any guess by looks."""
        letters = "".join(self.dice.choices("bcdfghjklmnpqrstvwxz", k=9))
        text = text or self.dice.choice([letters, f"{letters[:7]}{self.dice.randrange(10, 99)}", letters.title()])
        self.planted[str(text)] = (origin, place)
        return text

    def of(self, origin):
        return [text for text, (own, _) in self.planted.items() if own == origin]

    def found_in(self, outputs, texts):
        def is_in(output, text):
            if text.isdigit():  # An id may have the same digits by chance.
                return re.search(rf"(?<![0-9a-f]){text}(?![0-9a-f])", output)
            digest = hashlib.sha256(text.encode()).hexdigest()[:8]
            return any(form.lower() in output for form in (text, encode(text.encode()).rstrip("="), digest))

        found = {}
        for name, output in outputs:
            for text in texts:
                if is_in(output.lower(), text):
                    found.setdefault(self.planted[text], set()).add(name)
        return found


def plant(release, canaries):
    """Installs and patches. Returns the chart's templates."""
    values, shipped, patches = {}, {}, []

    def value(origin, place):
        key = f"v{len(values)}"
        values[key] = canaries.new(origin, place)
        return f"{{{{ .Values.{key} }}}}"

    for place, (obj, edit) in places("given").items():
        shipped[obj["kind"], "given"] = edited(shipped.get((obj["kind"], "given"), obj), edit(value("values", place)))
    for origin in ("live", "secret"):
        for place, (obj, edit) in places(origin).items():
            shipped[obj["kind"], origin] = obj
            patches.append((obj, edit(canaries.new(origin, place))))
    web, files = shipped["Deployment", "secret"], shipped["ConfigMap", "secret"]
    # A number is searched for as it is, so these lie above the ports of the test's own servers.
    number = lambda place: canaries.new("secret", place, canaries.dice.randrange(61000, 65000))  # noqa: E731
    patches += [
        (web, Put(f"{WEB}.ports", [{"containerPort": number("port")}])),
        (web, Put("spec.minReadySeconds", 1)), (web, Put("spec.progressDeadlineSeconds", number("count"))),
        (web, Append(f"{WEB}.env", {"name": canaries.new("secret", "variable's name"), "value": "1"})),
        (web, Put(f"{WEB}.image", f"registry.example/web:{canaries.new('secret', 'image')}")),
        (files, Put(f"data.{canaries.new('secret', 'key')}", "1")),
        (POLICY, Append("spec.egress", objects.allow("to", canaries.new("secret", "selector"), number("connection")))),
        (shipped["Widget", "live"], Put("spec.code", canaries.new(
            "live", "number", canaries.dice.randrange(10**8, 10**9)))),
        (release.upgrader(), Append(f"{UPGRADER}.env", {"name": "NOTE", "value": canaries.new("live", "upgrader")}))]
    twice = edited(objects.deployment("twice"), *(
        Append(f"{WEB}.env", {"name": "TWICE", "value": value("values", f"copy {copy}")}) for copy in (1, 2)))
    login = objects.secret("login", stringData={f"k{index}": text for index, text in enumerate(canaries.of("secret"))})
    patches.append((login, Put("data.added", encode(canaries.new("secret", "patched Secret").encode()))))

    definition = objects.widget_definition(GROUP)
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = {
        "type": "object", "x-kubernetes-preserve-unknown-fields": True,
        "properties": {"note": {"type": "string"}, "locked": {"type": "boolean"}},
        "x-kubernetes-validations": [{"rule": "!has(self.locked)", "messageExpression": "'locked with ' + self.note"}]}
    release.cluster.define(definition)
    templates = [*shipped.values(), twice, login, POLICY, release.cron_job]
    release.install(*templates, flags=["-f", release.write("values.yaml", values)])
    for obj, edit in patches:
        release.patch(obj, edit)
    # Patches that take the user's values out again, so that those are the old side of a patch.
    for (kind, name), obj in shipped.items():
        if name == "given":
            bare = next(bare for bare, _ in places(name).values() if bare["kind"] == kind)
            release.patch(obj, *(Put(field, bare[field]) for field in ("spec", "data") if field in bare),
                          Put("metadata.labels.note", "none"), Put("metadata.annotations.note", "none"))
    return templates


def test_no_canary_reaches_anyone_who_may_not_read_it(release):
    canaries = Canaries(seed=14)
    templates = plant(release, canaries)
    flags = ["--set", f"extra={canaries.new('values', 'flag')}"]
    for_anyone, for_a_person, rules = [], [], set()

    def look(receiver):
        reports, env = release.folder / "reports", {"DRIFTGATE_DEBUG": "1", "DRIFTGATE_WEBHOOK_URL": receiver.url}
        log = release.reconcile(*flags, "-v", "--diff", "--report-dir", reports, "--pushgateway", receiver.url,
                                output="text", env=env)
        stored = check_schema(json.loads(release.state["data"]["report.json"]))
        rules.update(finding["rule"] for finding in stored["releases"][0]["findings"])
        for_anyone.extend({
            "log": log.output,
            "guard's log": release.plan(*flags, "--guard", env=env).output,
            "CI log": release.plan(*flags, "-v", "--diff", output="text", env=env | TRUE_DEFAULT).output,
            "state": json.dumps(release.state),
            "Events": json.dumps([event["message"] for event in release.api.list("v1", "Event", release.namespace)]),
            "annotations": json.dumps(release.live(release.cron_job, "metadata.annotations")),
            "notices and metrics": str(receiver.taken),
            **{path.name: path.read_text() for path in reports.iterdir()}}.items())
        own = release.live(objects.secret(f"driftgate-{release.name}-patches"), 'data["patches.json"]')
        for_a_person.extend({
            "terminal": release.plan(*flags, "-v", "--diff", "--report-dir", reports, output="text").output,
            "HTML": (reports / "report.html").read_text(),
            "driftgate's Secret": base64.b64decode(own or "").decode()}.items())

    with receiving() as receiver:
        release.publish("1.1.0", *templates)
        look(receiver)
        # The server quotes each Widget's note, and then Helm quotes every value.
        release.publish("1.2.0", *(edited(obj, Put("spec.locked", True)) if obj["kind"] == "Widget" else obj
                                   for obj in templates))
        look(receiver)
        release.publish("1.3.0", *templates, '{{ fail (printf "%s %s %s" .Values.extra (upper .Values.v0) '
                                             '(toJson .Values)) }}')
        look(receiver)
        release.upgrade("--reuse-values", "--force", to="1.1.0")
        look(receiver)

    assert rules >= {"patch-reverted", "patch-survives", "patch-lost", "upgrade-fails", "duplicate-env"}
    leaks = canaries.found_in(for_anyone, canaries.planted) | canaries.found_in(for_a_person, canaries.of("secret"))
    assert not leaks, f"{len(leaks)} of {len(canaries.planted)} leaked:\n" + "\n".join(map(str, leaks.items()))
    # The twin: the search does find what is there, and a person is still shown each patch.
    assert len(canaries.found_in(for_a_person, canaries.of("live"))) == len(canaries.of("live"))
