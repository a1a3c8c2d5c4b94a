"""Upgrades that are running, stuck, or set to roll back."""

import pytest

from harness import objects
from harness.cluster import real_writes
from harness.edits import Put, edited
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY, install_patched, publish_fix

pytestmark = pytest.mark.both_helms


def start_job(release):
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "controller": True,
             **{key: release.live(release.cron_job, f"metadata.{key}") for key in ("name", "uid")}}
    return release.create(edited(objects.job("upgrade-1"), Put("metadata.ownerReferences", [owner])))


def finish(release, job):
    now = job["metadata"]["creationTimestamp"]
    conditions = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
    status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
    release.api.merge(job, {"status": status}, manager="kube-controller-manager", subresource="status")


def get_stuck(release):
    """Leaves revision 1 deployed and revision 2 pending, as a Helm that was killed would."""
    release.upgrade(to="1.0.0")
    release.set_status(1, "deployed")
    release.set_status(2, "pending-upgrade")
    assert "another operation" in release.upgrade("--dry-run=server", check=False).stderr


@pytest.mark.parametrize("helm, chart_says", [(3, [Put("spec.suspend", False)]), (4, [])])
def test_a_hold_pauses_during_an_upgrade_that_the_pause_cannot_fail(release, helm, chart_says):
    release.helm = helm
    install_patched(release, *chart_says)
    start_job(release)

    during = release.reconcile()

    assert (during.code, during.switch, release.paused) == (0, ("pause", None), True), during
    release.upgrade("--reuse-values", *(["--force-conflicts"] if helm == 4 else []))


def test_a_hold_waits_for_a_running_upgrade_that_would_conflict_with_the_pause(release):
    release.helm = 4
    install_patched(release, Put("spec.suspend", False))
    job = start_job(release)

    during = release.reconcile()
    assert (during.code, during.verdict, during.switch) == (1, "hold", ("none", None)), during
    assert during["gate"]["note"] and not release.paused

    finish(release, job)
    assert release.reconcile().switch == ("pause", None)
    assert ".spec.suspend" in release.upgrade("--reuse-values", check=False).stderr


def test_a_resume_waits_for_a_running_upgrade_to_end(release):
    install_patched(release)
    release.reconcile()
    publish_fix(release)
    start_job(release)

    during = release.reconcile()

    assert (during.code, during.verdict, during.switch) == (1, "permit", ("none", "driftgate")), during
    assert release.paused


def test_a_running_upgrade_is_no_error_if_the_switch_is_right(release):
    release.install(POLICY, release.upgrader())
    start_job(release)

    assert release.reconcile().code == 0


def test_a_job_of_another_owner_is_no_upgrade(release):
    install_patched(release)
    release.create(objects.job("app-auto-upgrade-report"))

    assert release.reconcile().switch == ("pause", None)


def test_a_pending_release_with_a_running_job_is_unknown_and_left_alone(release):
    release.install(POLICY, release.upgrader())
    get_stuck(release)
    start_job(release)

    outcome = release.reconcile()

    outcome.why_unknown()
    assert outcome.switch == ("none", None) and not release.paused


def test_the_recovery_of_a_stuck_release_is_not_blocked_if_it_loses_nothing(release, each_helm):
    release.install(POLICY, release.upgrader())
    release.publish("1.1.0", FIXED_POLICY, release.cron_job)
    get_stuck(release)

    outcome = release.reconcile()

    assert (outcome.code, outcome.verdict, outcome["chart"]["target"]) == (0, "permit", "1.1.0"), outcome
    assert not release.paused


def test_a_stuck_release_holds_if_its_rollback_would_lose_a_patch_that_the_target_has(release):
    release.install(POLICY, release.upgrader())
    get_stuck(release)
    release.patch(POLICY, OPEN_PROXY)
    publish_fix(release)

    plan = release.plan()

    release.run_helm("rollback", release.name, "1")
    assert not OPEN_PROXY.shows_in(release.live(POLICY))
    assert plan.verdict == "hold" and plan.findings("patch-reverted", name="worker"), plan


def test_a_stuck_release_is_rendered_with_its_stored_values(release):
    needs_a_value = objects.config_map("settings", mode='{{ required "set mode" .Values.mode }}')
    release.install(needs_a_value, release.upgrader(), flags=["--set", "mode=slow"])
    release.publish("1.1.0", needs_a_value, release.cron_job)
    get_stuck(release)

    plan = release.plan()

    assert plan.verdict == "permit", plan


@pytest.mark.parametrize("helm, flag", [(3, "--atomic"), (4, "--rollback-on-failure")])
def test_an_adopted_patch_is_a_warning_where_a_failure_would_roll_back(release, helm, flag):
    release.helm = helm
    install_patched(release, flags=f"--reuse-values {flag}")
    publish_fix(release)

    plan = release.plan()

    adopted = plan.finding("patch-adopted")
    assert (plan.verdict, adopted["action"]) == ("permit", "warn")
    assert "roll" in adopted["summary"] + adopted["remedy"]
    assert "driftgate keep" in adopted["remedy"]


def guard(release, *flags):
    return release.plan("--guard", *flags, env={"DRIFTGATE_OWN_JOB": "upgrade-1"})


def test_the_guard_stops_an_upgrade_for_a_patch_that_no_reconcile_has_seen(release):
    install_patched(release)
    start_job(release)
    leave = release.write("policy.yaml", {"onUnknown": "leave"})

    with release.cluster.audit() as events:
        assert guard(release, "--policy", leave).code == 2
    assert real_writes(events) == []
    extra_args_of_the_chart = ["--pushgateway", "http://127.0.0.1:1", "--webhook-format", "slack"]
    assert guard(release, *extra_args_of_the_chart).code == 2
    publish_fix(release)
    assert guard(release).code == 0
    assert guard(release, *extra_args_of_the_chart).code == 0


def test_the_guard_takes_its_own_job_for_no_upgrade_and_lets_a_recovery_through(release):
    release.install(POLICY, release.upgrader())
    get_stuck(release)
    start_job(release)

    recovery = guard(release)

    assert recovery.code == 0 and "rollback" in " ".join(recovery["notes"]), recovery
    assert release.plan(env={"DRIFTGATE_OWN_JOB": "upgrade-1"}).code == 0
    assert "in progress" in release.plan("--guard", env={"DRIFTGATE_OWN_JOB": "upgrade-2"}).why_unknown()


def test_the_guard_lets_an_unknown_through_only_if_a_sound_policy_says_leave(release):
    release.install(POLICY, release.upgrader())
    unknown = ["--to", "9.9.9"]
    leave = release.write("leave.yaml", {"onUnknown": "leave"})
    mistaken = release.write("mistaken.yaml", {"onUnknown": "leave", "rulez": []})

    assert guard(release, *unknown).code == 1
    assert guard(release, *unknown, "--policy", leave).code == 0
    assert release.plan(*unknown, "--policy", leave).code == 1
    assert guard(release, "--policy", mistaken).code == 1
    assert release.reconcile("--guard").code == 1
