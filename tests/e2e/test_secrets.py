"""A canary is planted wherever a secret can be. It may turn up in no output, state or command line."""

import hashlib
import json
import shlex

import pytest

from harness import objects
from harness.edits import Put, edited
from harness.outage import POLICY
from harness.reports import receiving
from harness.servers import dead_port, encode, serving_folder
from harness.tools import tool

CANARY, OTHER_CANARY = "canary-7f3a91c2e8", "canary-d05b64aa17"
PASSWORD_ENV = f"{objects.WEB}.env[name=DB_PASSWORD]"


def disguises(secret):
    return [secret, encode(secret.encode()).rstrip("="),
            *(hashlib.sha256(form.encode()).hexdigest()[:8] for form in (secret, encode(secret.encode())))]


def recording_helm(release):
    """A helm that notes its arguments. Returns (the program, the notes)."""
    notes = release.write("helm-arguments", "")
    helm = shlex.quote(str(tool(f"helm{release.helm}")))
    wrapper = release.write("helm", f'#!/bin/sh\necho "$@" >>{shlex.quote(str(notes))}\nexec {helm} "$@"\n')
    wrapper.chmod(0o755)
    return wrapper, notes


def reconcile_without_leaks(release, *flags):
    """Plans as text and reconciles as JSON, searches all that both left behind, and returns the second outcome."""
    helm, notes = recording_helm(release)
    text = release.plan("--helm", helm, "-v", *flags, output="text")
    reports = release.folder / "reports"
    with receiving() as webhook:
        outcome = release.reconcile("--helm", helm, "-v", "--report-dir", reports, *flags,
                                    env={"DRIFTGATE_WEBHOOK_URL": webhook.url})
    places = {
        **{path.name: path.read_text() for path in reports.iterdir()},
        "the webhook": str(webhook.taken),
        "text report": text.output,
        "JSON report": outcome.output,
        "status": release.driftgate("status").output,
        "helm's command line": notes.read_text(),
        "state": json.dumps([obj for obj in release.api.list("v1", "ConfigMap", release.namespace)
                             if obj["metadata"]["name"].startswith("driftgate-")]),
        "Events": json.dumps(release.api.list("v1", "Event", release.namespace)),
        "the upgrader's marks": json.dumps(release.live(release.cron_job, "metadata.annotations")),
    }
    for place, content in places.items():
        for form in (*disguises(CANARY), *disguises(OTHER_CANARY), release.cluster.token):
            assert form not in content, f"leaked into {place}"
    return outcome


def install(release, *templates, **options):
    release.install(*templates, release.upgrader(), **options)
    release.publish("1.1.0", *templates, release.cron_job)


def test_changes_to_secrets_are_reported_without_their_values(release, each_helm):
    shipped = [objects.secret("data", data={"key": encode(CANARY.encode())}),
               objects.secret("string-data", stringData={"key": CANARY}),
               objects.secret("applied", stringData={"key": CANARY}),
               objects.secret("deleted", stringData={"key": CANARY})]
    install(release, *shipped)
    for secret in shipped[:2]:
        release.patch(secret, Put("data.key", encode(OTHER_CANARY.encode())))
    release.kubectl("apply", "--validate=false", "-f", "-",
                    stdin=json.dumps(objects.secret("applied", stringData={"key": OTHER_CANARY})))
    assert OTHER_CANARY in str(release.live(shipped[2], "metadata.annotations"))
    release.delete(shipped[3])

    outcome = reconcile_without_leaks(release)

    assert {finding["object"]["name"] for finding in outcome.findings("patch-reverted", "patch-conflicts")} == {
        "data", "string-data", "applied", "deleted"}


def test_a_release_value_stays_hidden_in_whatever_object_repeats_it(release):
    settings = objects.config_map("settings", database="postgres://app:{{ .Values.db.password }}@db/app",
                                  login="{{ .Values.db.password }}")
    install(release, settings, flags=["--set", f"db.password={CANARY}"])
    release.patch(settings, Put("data.database", f"postgres://app:{OTHER_CANARY}@db/app"), Put("data.login", "none"))

    assert len(reconcile_without_leaks(release).findings("patch-reverted", name="settings")) == 2


def test_an_environment_variable_named_like_a_credential_stays_hidden(release):
    web = edited(objects.deployment("web"), Put(PASSWORD_ENV, {"name": "DB_PASSWORD", "value": CANARY}))
    install(release, web)
    release.patch(web, Put(f"{PASSWORD_ENV}.value", OTHER_CANARY))

    assert "DB_PASSWORD" in reconcile_without_leaks(release).finding("patch-reverted")["path"]


def test_values_given_to_driftgate_reach_helm_but_not_its_command_line(release):
    install(release, POLICY)
    release.publish("1.2.0", POLICY, release.cron_job, objects.secret("login", stringData={
        "password": '{{ required "no password" .Values.password }}',
        "token": '{{ required "no token" .Values.token }}'}))

    outcome = reconcile_without_leaks(release, "--set", f"password={CANARY}",
                                      "-f", release.write("values.yaml", {"token": OTHER_CANARY}))

    assert outcome.verdict == "permit", outcome


@pytest.mark.parametrize("failing", [
    '{{ fail (printf "%s is too weak" .Values.password) }}',
    edited(objects.config_map("settings"), Put("metadata.labels.login", "{{ .Values.password }}!")),
], ids=["from Helm", "from the server"])
def test_an_error_text_that_repeats_a_secret_is_masked(release, failing):
    install(release, POLICY, flags=["--set", f"password={CANARY}"])
    release.publish("1.2.0", POLICY, release.cron_job, failing)

    outcome = reconcile_without_leaks(release)

    assert CANARY in release.upgrade("--reuse-values", check=False).stderr
    assert outcome.findings("upgrade-fails"), outcome


def test_the_password_in_a_repository_url_is_used_and_not_shown(release):
    with serving_folder(release.repository.folder, credentials=f"reader:{CANARY}") as url:
        release.repository.url = url.replace("://", f"://reader:{CANARY}@")
        install(release, POLICY)

        outcome = reconcile_without_leaks(release)

    assert (outcome.verdict, outcome["chart"]["target"]) == ("permit", "1.1.0"), outcome


def test_the_password_of_an_unreachable_repository_is_not_shown(release):
    with dead_port() as port:
        release.repository.url = f"http://reader:{CANARY}@127.0.0.1:{port}"
        install(release, POLICY)

        outcome = reconcile_without_leaks(release)

    assert f"127.0.0.1:{port}" in outcome.why_unknown()
