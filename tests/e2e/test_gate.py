"""When the gate moves the upgrader's switch, and when it keeps its hands off."""

import json

import pytest

from harness import objects
from harness.cluster import real_writes
from harness.edits import Put, edited
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY, install_patched, publish_fix

pytestmark = pytest.mark.both_helms

PAUSE, UNPAUSE = Put("spec.suspend", True), Put("spec.suspend", False)
MARKS = {"driftgate/paused-at", "driftgate/paused-reason"}


def marks(release):
    return MARKS & set(release.live(release.cron_job, "metadata.annotations"))


def managers(release):
    return {entry["manager"] for entry in release.live(release.cron_job, "metadata.managedFields")}


def pause_by_driftgate(release, *upgrader_edits):
    install_patched(release, *upgrader_edits)
    outcome = release.reconcile()
    assert (outcome.code, outcome.verdict, outcome.switch) == (0, "hold", ("pause", None)), outcome
    assert release.paused


def test_a_plan_says_what_it_would_do_and_writes_nothing(release, each_helm):
    install_patched(release)

    with release.cluster.audit() as events:
        plan = release.plan()

    assert (plan.code, plan.switch) == (2, ("pause", None)), plan
    assert plan["gate"]["cronJob"] == "app-auto-upgrade"
    assert any("dryRun=All" in event["requestURI"] for event in events)
    assert real_writes(events) == []


def test_a_hold_pauses_and_writes_only_the_switch_its_own_state_and_events(release):
    install_patched(release)
    spec = release.live(release.cron_job, "spec")

    with release.cluster.audit() as events:
        release.reconcile()

    assert release.live(release.cron_job, "spec") == {**spec, "suspend": True}
    assert marks(release) == MARKS and "driftgate" in managers(release)
    assert release.state
    assert [(resource, name) for _, resource, name in real_writes(events)
            if resource not in ("events", "cronjobs")
            and not (resource == "configmaps" and name.startswith("driftgate-"))] == []


def test_a_permit_leaves_a_running_upgrader_untouched(release):
    release.install(POLICY, release.upgrader())
    before = release.live(release.cron_job)

    outcome = release.reconcile()

    assert (outcome.code, outcome.verdict, outcome.switch) == (0, "permit", ("none", None)), outcome
    assert release.live(release.cron_job) == before


def test_running_twice_is_the_same_as_running_once_and_the_pause_is_no_patch(release, each_helm):
    pause_by_driftgate(release, UNPAUSE)
    before = release.live(release.cron_job)

    again = release.reconcile()

    assert (again.code, again.switch) == (0, ("none", "driftgate")), again
    assert again.patches("app-auto-upgrade") == []
    assert release.live(release.cron_job) == before


def test_a_resume_leaves_nothing_for_a_server_side_upgrade_to_conflict_with(release):
    release.helm = 4
    pause_by_driftgate(release, UNPAUSE)
    publish_fix(release)

    outcome = release.reconcile()

    assert (outcome.code, outcome.verdict, outcome.switch) == (0, "permit", ("resume", "driftgate")), outcome
    assert not release.paused and not marks(release) and "driftgate" not in managers(release)
    release.publish("1.3.0", FIXED_POLICY, edited(release.cron_job, PAUSE))
    assert release.upgrade(check=False).returncode == 0


def test_only_the_conflict_on_suspend_is_ignored(release):
    release.helm = 4
    release.install(release.upgrader(UNPAUSE))
    release.patch(release.cron_job, PAUSE, Put("spec.schedule", "0 3 * * *"))

    assert [(f["rule"], f["path"]) for f in release.plan().patches()] == [("patch-conflicts", "spec.schedule")]


def test_an_unknown_pauses_and_a_later_permit_resumes(release):
    release.install(POLICY, release.upgrader())
    (release.repository.folder / "index.yaml").unlink()

    release.reconcile().why_unknown()
    assert release.paused

    release.publish("1.1.0", POLICY, release.cron_job)
    assert release.reconcile().switch == ("resume", "driftgate")
    assert not release.paused


def test_a_pause_by_a_person_is_no_patch_and_is_never_lifted(release, each_helm):
    install_patched(release, UNPAUSE)
    release.patch(release.cron_job, PAUSE)
    assert release.reconcile().switch == ("none", "other")
    publish_fix(release)

    outcome = release.reconcile()

    assert (outcome.code, outcome.verdict, outcome.switch) == (0, "permit", ("none", "other")), outcome
    assert outcome.patches("app-auto-upgrade") == []
    assert release.paused


def test_a_pause_that_the_chart_ships_is_never_lifted(release):
    release.install(POLICY, release.upgrader(PAUSE))

    outcome = release.reconcile()

    assert (outcome.verdict, outcome.switch) == ("permit", ("none", "other")), outcome
    assert release.paused


def test_its_own_pause_stays_once_the_chart_ships_one_too(release):
    pause_by_driftgate(release)
    release.publish("1.2.0", FIXED_POLICY, edited(release.cron_job, PAUSE))
    release.upgrade()

    outcome = release.reconcile()

    assert (outcome.verdict, outcome["gate"]["action"]) == ("permit", "none"), outcome
    assert release.paused


def test_its_own_pause_stays_once_another_manager_applies_one_too(release):
    pause_by_driftgate(release)
    pause = objects.resource("batch/v1", "CronJob", "app-auto-upgrade", spec={"suspend": True})
    release.kubectl("apply", "--server-side", "--validate=false", "-f", "-", stdin=json.dumps(pause))
    publish_fix(release)

    outcome = release.reconcile()

    assert (outcome.verdict, outcome.switch) == ("permit", ("none", "other")), outcome
    assert release.paused


def test_marks_that_outlive_a_pause_do_not_claim_the_next_one(release):
    pause_by_driftgate(release, UNPAUSE)
    release.upgrade()
    assert not release.paused and marks(release) == MARKS
    release.patch(release.cron_job, PAUSE)

    outcome = release.reconcile()

    assert (outcome.verdict, outcome.switch) == ("permit", ("none", "other")), outcome
    assert outcome.patches("app-auto-upgrade") == []
    assert release.paused


def test_a_pause_that_a_person_undid_is_set_again_and_the_report_says_how_to_accept(release):
    pause_by_driftgate(release)
    release.patch(release.cron_job, UNPAUSE)

    outcome = release.reconcile(output="text")

    assert release.paused
    assert "driftgate accept" in outcome.stdout


def test_a_pause_that_helm_undid_is_set_again(release):
    pause_by_driftgate(release, UNPAUSE)
    release.upgrade()
    release.patch(POLICY, OPEN_PROXY)
    assert not release.paused

    assert release.reconcile().switch == ("pause", None)
    assert release.paused


def test_a_fix_that_a_newer_version_has_lost_does_not_resume(release):
    pause_by_driftgate(release)
    publish_fix(release)
    assert release.plan().switch == ("resume", "driftgate")
    release.publish("1.3.0", POLICY, release.cron_job)

    assert release.reconcile().switch == ("none", "driftgate")
    assert release.paused
