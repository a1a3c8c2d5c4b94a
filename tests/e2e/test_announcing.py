"""Events and the webhook: once for each change, again after a failure, and again when a hold grows old."""

import json
import socket
import time

import pytest

from harness import objects
from harness.edits import Put, edited
from harness.outage import OPEN_PROXY, POLICY, install_patched, publish_fix
from harness.reports import receiving
from harness.servers import dead_port

SECRET_PATH = "/hooks/canary-of-the-webhook"


@pytest.fixture
def webhook(release):
    with receiving() as receiver:
        release.env |= {"DRIFTGATE_WEBHOOK_URL": receiver.url + SECRET_PATH, "DRIFTGATE_DEBUG": "1"}
        yield receiver


def events(release):
    return sorted(release.api.list("v1", "Event", release.namespace), key=lambda event: event["metadata"]["name"])


def test_each_change_of_verdict_is_told_once_and_kept_in_the_history(release, webhook):
    release.install(POLICY, release.upgrader())
    release.reconcile()
    release.patch(POLICY, OPEN_PROXY)
    release.publish("1.1.0", POLICY, release.cron_job)
    release.plan()
    assert webhook.taken == []

    first = release.reconcile()
    release.publish("1.1.1", POLICY, release.cron_job)
    second = release.reconcile()
    assert (second["held"]["since"], second["held"]["withheld"]) == (first["held"]["since"], ["1.1.0", "1.1.1"])
    assert "withholding 1.1.0, 1.1.1" in release.driftgate("status").stdout
    publish_fix(release)
    last = release.reconcile()

    assert webhook.reasons == [event["reason"] for event in events(release)] == ["UpgradeHeld", "UpgradePermitted"]
    notice, event = webhook.messages[0], events(release)[0]
    assert (notice["previousVerdict"], notice["findings"][0]["id"]) == ("permit", first.finding("patch-reverted")["id"])
    assert event["type"] == "Warning"
    assert event["involvedObject"]["uid"] == release.live(release.cron_job, "metadata.uid")
    assert [change["verdict"] for change in last["history"]] == ["permit", "hold", "permit"] and last["held"] is None
    assert SECRET_PATH not in first.output + json.dumps(release.state)


def test_notices_that_failed_are_sent_in_order_by_a_later_run(release, webhook):
    install_patched(release)
    webhook.status = 403
    refused = release.reconcile()
    assert refused.code == 0 and release.paused and "answered 403" in refused.stderr, refused
    publish_fix(release)
    with dead_port() as port:
        unreachable = release.reconcile(env={"DRIFTGATE_WEBHOOK_URL": f"http://127.0.0.1:{port}{SECRET_PATH}"})
    assert "has not taken 2 notices" in release.driftgate("status").stdout

    webhook.status = 200
    release.reconcile()
    release.reconcile()

    assert webhook.reasons == ["UpgradeHeld", "UpgradePermitted"] and len(events(release)) == 2
    assert SECRET_PATH not in refused.output + unreachable.output


def test_a_webhook_that_hangs_is_waited_for_once_and_every_release_is_still_gated(release):
    release.install(POLICY, release.upgrader())
    release.create(edited(release.cron_job, Put("metadata.name", "second"),
                          Put('metadata.annotations["driftgate/release"]', "absent")))
    release.patch(POLICY, OPEN_PROXY)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/hook"
        outcome = release.reconcile("--jobs", "1", env={"DRIFTGATE_WEBHOOK_URL": url})

    assert [one["gate"]["action"] for one in outcome.report["releases"]] == ["pause", "pause"]
    assert outcome.stderr.count("did not answer in time") == outcome.stderr.count("earlier in this run") == 1
    assert "/hook" not in outcome.output


def test_a_standing_hold_is_announced_again_as_the_policy_says_here_to_slack(release, webhook):
    install_patched(release)
    url_file = release.write("url", f"{webhook.url}/from-the-file\r\n")
    flags = ["--webhook-url-file", url_file, "--webhook-format", "slack"]
    release.reconcile(*flags)
    time.sleep(1)

    again = release.reconcile(*flags, "--policy", release.write("policy.yaml", {"remindAfter": "1s"}), output="text")

    assert [path for _, path, _ in webhook.taken] == ["/from-the-file"] * 2
    assert webhook.messages[1]["text"].startswith("driftgate: STILL HOLD")
    assert "Held for " in again.stdout and "withholding 1.1.0" in again.stdout


def test_a_mistake_in_the_url_fails_the_run_but_the_gate_closes_and_the_notice_waits(release, webhook):
    install_patched(release)

    outcome = release.reconcile(env={"DRIFTGATE_WEBHOOK_URL": "not a URL" + SECRET_PATH})

    assert outcome.code == 1 and release.paused and "$DRIFTGATE_WEBHOOK_URL does not hold" in outcome.stderr, outcome
    assert SECRET_PATH not in outcome.output
    release.reconcile()
    assert webhook.reasons == ["UpgradeHeld"]


@pytest.mark.parametrize("stored", ['{"format": 1, "ho', '{"format": 2}'], ids=["damaged", "newer"])
def test_state_that_cannot_be_read_is_left_alone_and_its_pause_is_still_announced(release, webhook, stored):
    release.install(POLICY, release.upgrader())
    state = release.create(objects.config_map("driftgate-app", **{"state.json": stored}))

    assert "left as it is" in release.reconcile().why_unknown()
    release.reconcile()

    assert release.paused and webhook.reasons == ["UpgradeUnknown"]
    assert release.driftgate("hold", "--reason", "audit").code == 1
    assert release.state == state


def test_an_account_that_may_not_create_events_still_does_its_job(release):
    install_patched(release)
    grants = [objects.grant(["get", "list"], ["secrets", "jobs", "networkpolicies", "cronjobs"],
                            ["", "batch", "networking.k8s.io"]),
              objects.grant(["patch", "update"], ["networkpolicies", "cronjobs"], ["batch", "networking.k8s.io"]),
              objects.grant(["get", "create", "patch"], ["configmaps"])]
    for obj in objects.role("gate", *grants), objects.role_binding("gate", "gate", release.namespace):
        release.create(obj)

    outcome = release.reconcile("--as", f"system:serviceaccount:{release.namespace}:gate")

    assert (outcome.code, outcome.switch) == (0, ("pause", None)), outcome
    assert "warning: cannot record the Event UpgradeHeld" in outcome.stderr


def test_the_controls_record_who_when_and_why(release):
    install_patched(release)
    finding = release.reconcile().finding("patch-reverted")["id"]
    for command in ("accept", finding), ("hold",), ("resume",):
        assert release.driftgate(*command, "--reason", f"reason to {command[0]}").code == 0

    status = release.driftgate("status", "-o", "json")
    text = release.driftgate("status").stdout

    assert [(event["reason"], event["message"].split(": ")[-1]) for event in events(release)[1:]] == [
        ("FindingAccepted", "reason to accept"), ("HeldByHand", "reason to hold"), ("HoldLifted", "reason to resume")]
    for record in status["acceptances"][0], status["resumed"]:
        assert record["at"] and f"by {record['by']}" in text and record["reason"] in text


def test_the_state_of_a_release_with_very_many_patches_fits_and_says_what_it_lacks(release):
    shipped = objects.config_map("big", **{f"key-{n:04}-{'x' * 200}": "a" for n in range(900)})
    release.install(shipped, release.upgrader())
    release.patch(shipped, Put("data", dict.fromkeys(shipped["data"], "b")))

    outcome = release.reconcile()

    assert outcome.code == 0 and len(outcome.patches()) == 900
    assert any("later loss" in skipped["check"] for skipped in outcome["skipped"])
    assert "entries are left out" in release.driftgate("status").stdout


def test_a_run_by_hand_leaves_its_news_for_the_webhook_until_that_is_long_gone(release, webhook):
    by_hand = {"DRIFTGATE_WEBHOOK_URL": ""}
    release.install(POLICY, release.upgrader())
    release.reconcile()
    release.patch(POLICY, OPEN_PROXY)
    release.reconcile(env=by_hand)
    release.reconcile()
    assert webhook.reasons == ["UpgradeHeld"]

    state = json.loads(release.state["data"]["state.json"]) | {"webhookSeenAt": "2020-01-01T00:00:00Z"}
    release.patch(release.state, Put('data["state.json"]', json.dumps(state)))
    publish_fix(release)
    release.reconcile(env=by_hand)
    assert json.loads(release.state["data"]["state.json"])["outbox"] == []


def test_status_names_the_next_step_and_not_a_hold_that_was_lifted(release):
    release.install(POLICY, release.upgrader())
    release.driftgate("hold", "--reason", "audit week")
    release.reconcile()
    assert f"What to do: driftgate --plan -n {release.namespace}" in release.driftgate("status").stdout

    release.driftgate("resume")

    text = release.driftgate("status").stdout
    assert "audit week" not in text and "from before the hold by hand was lifted" in text
