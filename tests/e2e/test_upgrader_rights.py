"""What the upgrader's account may do, judged by a real upgrade under that account."""

import re

import pytest

from harness import objects
from harness.cluster import real_writes
from harness.edits import Put, edited
from harness.objects import RBAC, grant
from harness.tools import run

pytestmark = pytest.mark.both_helms

SERVICE = objects.service("web")
READ = ["get", "list"]
WRITE = ["create", "update", "patch", "delete"]
BASE = [grant(READ + WRITE, ["configmaps", "serviceaccounts", "cronjobs", "jobs", "roles", "rolebindings"],
              ["", "batch", RBAC]),
        grant(READ + ["create", "update", "patch"], ["secrets"])]
READ_SERVICES, ALL_SERVICES = grant(READ, ["services"]), grant(READ + WRITE, ["services"])
ESCALATE = grant(["escalate"], ["roles"], [RBAC])


def chart(release, *grants, account="upgrader", edits=()):
    return [objects.service_account(account), objects.role("upgrader", *BASE, *grants),
            objects.role_binding("upgrader", account),
            release.upgrader(Put("spec.jobTemplate.spec.template.spec.serviceAccountName", account), *edits)]


def as_account(release, name):
    return {"KUBECONFIG": str(release.cluster.kubeconfig_for(name, release.namespace))}


def plans(release):
    """By an administrator and by the upgrader itself."""
    with release.cluster.audit() as events:
        both = [release.plan(), release.plan(env=as_account(release, "upgrader"))]
    assert [write for write in real_writes(events) if write[1] != "serviceaccounts"] == []  # That is the token.
    return both


def upgrade_as_upgrader(release, *flags):
    administrator = release.env
    release.env = {**administrator, **as_account(release, "upgrader")}
    try:
        return release.upgrade("--reuse-values", *flags, check=False)
    finally:
        release.env = administrator


def foretold(release, *expected, flags=()):
    """Checks the (name, action) of each finding in both plans, and that Helm fails exactly where one holds."""
    both = plans(release)
    upgrade = upgrade_as_upgrader(release, *flags)
    holds = any(action == "hold" for _, action in expected)
    assert (upgrade.returncode != 0, "forbidden" in upgrade.stderr or not holds) == (holds, True), upgrade.stderr
    for plan in both:
        found = [(finding["object"]["name"], finding["action"]) for finding in plan.findings("upgrader-forbidden")]
        assert (plan.verdict, found) == ("hold" if holds else "permit", list(expected)), plan
    return both[0]


def named_secret(release, name, *also):
    return [*chart(release, {**grant(["delete"], ["secrets"]), "resourceNames": [name, *also]}, ESCALATE),
            objects.secret(name, stringData={"token": "plain-token-52"})]


def test_a_secret_that_the_role_stops_naming_is_orphaned_by_helm_3_and_fails_helm_4(release, each_helm):
    release.install(*named_secret(release, "old"))
    release.publish("1.1.0", *named_secret(release, "new"))

    plan = foretold(release, ("old", "warn" if each_helm == 3 else "hold"))

    assert release.live(objects.secret("old")) and "the upgrade changes Role upgrader first" in plan.stdout


def test_a_secret_that_the_role_never_named_is_orphaned(release):
    release.install(*chart(release), objects.secret("old"))
    release.publish("1.1.0", *chart(release))

    foretold(release, ("old", "warn"))

    assert release.live(objects.secret("old"))


@pytest.mark.parametrize("granted_by", ["the chart", "another binding"])
def test_a_secret_that_may_still_be_deleted_is_no_finding(release, granted_by):
    release.install(*named_secret(release, "old"))
    release.publish("1.1.0", *named_secret(release, "new", *(["old"] if granted_by == "the chart" else [])))
    if granted_by == "another binding":
        release.create(objects.role("extra", {**grant(["delete"], ["secrets"]), "resourceNames": ["old"]}))
        release.create(objects.role_binding("extra", "upgrader", release.namespace))

    foretold(release)

    assert release.live(objects.secret("old")) is None


def test_a_create_that_is_forbidden_holds_and_the_remedy_lifts_it(release, each_helm):
    release.install(*chart(release, READ_SERVICES))
    release.publish("1.1.0", *chart(release, READ_SERVICES), SERVICE)

    remedy = foretold(release, ("web", "hold")).finding("upgrader-forbidden")["remedy"]
    assert "accept" not in remedy
    run("sh", "-c", re.search("kubectl create role .*", remedy)[0], env=release.env)

    foretold(release)


def test_a_right_that_the_same_upgrade_grants_first_is_enough(release, each_helm):
    release.install(*chart(release, READ_SERVICES, ESCALATE))
    release.publish("1.1.0", *chart(release, ALL_SERVICES, ESCALATE), SERVICE)

    foretold(release)


def test_a_grant_of_another_verb_is_no_excuse(release):
    release.install(*chart(release, READ_SERVICES, ESCALATE))
    release.publish("1.1.0", *chart(release, grant(READ + ["patch"], ["services"]), ESCALATE), SERVICE)

    foretold(release, ("web", "hold"))


def test_a_grant_comes_too_late_for_a_kind_that_helm_applies_before_roles(release):
    policy, kind = objects.network_policy("worker", egress=[]), (["networkpolicies"], ["networking.k8s.io"])
    release.install(*chart(release, grant(READ, *kind), ESCALATE))
    release.publish("1.1.0", *chart(release, grant(READ + WRITE, *kind), ESCALATE), policy)

    foretold(release, ("worker", "hold"))


def test_a_grant_comes_too_late_for_helms_first_look_at_a_new_object(release):
    release.install(*chart(release, ESCALATE))
    release.publish("1.1.0", *chart(release, ALL_SERVICES, ESCALATE), SERVICE)

    foretold(release, ("web", "hold"))


def test_a_role_that_grants_more_than_the_upgrader_holds_is_forbidden(release):
    release.install(*chart(release))
    release.publish("1.1.0", *chart(release), objects.role("reader", grant(["get"], ["pods"])))

    assert "would grant rights that it does not hold" in foretold(release, ("reader", "hold")).stdout


def test_a_binding_to_a_new_role_that_the_upgrader_may_not_bind_is_forbidden(release):
    release.install(*chart(release, ESCALATE))
    release.publish("1.1.0", *chart(release, ESCALATE), objects.role("reader", grant(["get"], ["pods"])),
                    objects.role_binding("reader", "default"))

    foretold(release, ("reader", "hold"))


def test_a_right_that_the_upgrade_takes_away_first_holds(release):
    release.install(*chart(release, ALL_SERVICES), SERVICE)
    release.publish("1.1.0", *chart(release, READ_SERVICES), edited(SERVICE, Put("spec.selector.tier", "front")))

    plan = foretold(release, ("web", "hold"))

    assert plan.finding("own-access-lost")["action"] == "warn" and "patch services web" in plan.stdout


def test_a_hook_that_may_not_be_replaced_holds(release):
    hook = edited(objects.secret("stamp"), Put("metadata.annotations", {"helm.sh/hook": "pre-upgrade"}))
    release.install(*chart(release))
    release.publish("1.1.0", *chart(release), hook)

    foretold(release, ("stamp", "hold"))


@pytest.mark.parametrize("helm, revisions, most, holds", [
    (3, 10, None, True), (4, 2, 2, True), (3, 2, 3, False), (3, 2, 0, False)])
def test_a_full_history_that_may_not_be_pruned_holds(release, helm, revisions, most, holds):
    release.helm = helm
    flags = [] if most is None else [f"--history-max={most}"]
    templates = [*chart(release)[:-1], release.upgrader(
        Put("spec.jobTemplate.spec.template.spec.serviceAccountName", "upgrader"),
        flags=" ".join(["--reuse-values", *flags]))]
    release.install(*templates)
    for _ in range(revisions - 1):
        release.upgrade()
    release.publish("1.1.0", *templates, objects.config_map("new"))

    foretold(release, *([("sh.helm.release.v1.app.v1", "hold")] if holds else []), flags=flags)


def sign_in_as_person(release, *grants):
    for obj in (objects.service_account("person"), objects.role("person", *BASE, *grants),
                objects.role_binding("person", "person", release.namespace)):
        release.create(obj)
    return as_account(release, "person")


def test_a_right_that_only_the_person_lacks_is_unknown(release):
    release.install(*chart(release, ALL_SERVICES))
    release.publish("1.1.0", *chart(release, ALL_SERVICES), SERVICE)

    plan = release.plan(env=sign_in_as_person(release, READ_SERVICES))

    assert "cannot create" in plan.why_unknown() and plan["findings"] == []


def test_without_impersonation_an_access_review_answers_and_without_that_a_new_kind_is_unknown(release):
    release.install(*chart(release, READ_SERVICES))
    release.publish("1.1.0", *chart(release, READ_SERVICES), SERVICE)
    person = sign_in_as_person(release, ALL_SERVICES)

    blind = release.plan(env=person)
    release.kubectl("create", "clusterrolebinding", release.namespace, "--clusterrole", "system:auth-delegator",
                    "--serviceaccount", f"{release.namespace}:person")

    assert "create subjectaccessreviews" in blind.why_unknown()
    assert release.plan(env=person).finding("upgrader-forbidden")["action"] == "hold"


def test_an_upgrader_with_a_kubeconfig_of_its_own_is_skipped(release):
    own = Put("spec.jobTemplate.spec.template.spec.containers[name=run].env[name=KUBECONFIG]",
              {"name": "KUBECONFIG", "value": "/etc/access/config"})
    release.install(*chart(release, edits=[own]))
    release.publish("1.1.0", *chart(release, edits=[own]), SERVICE)

    plan = release.plan()

    assert plan.verdict == "permit" and "kubeconfig" in str(plan["skipped"]), plan


def test_an_upgrade_that_deletes_driftgates_account_warns(release):
    release.install(*chart(release))
    renamed = chart(release, account="renamed")
    renamed[2]["subjects"] += objects.role_binding("upgrader", "upgrader")["subjects"]
    release.publish("1.1.0", *renamed)

    for plan in plans(release):
        finding = plan.finding("own-access-lost")
        assert finding["action"] == "warn" and "delete ServiceAccount upgrader" in finding["summary"]
