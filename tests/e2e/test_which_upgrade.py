"""Which chart the upgrader's line would install, and which Helm runs it."""

import re
import shlex

import pytest

from harness import objects
from harness.edits import Put, edited
from harness.release import UPGRADE, UPGRADE_IF_NEWER
from harness.tools import helm_version, tool

IMAGE = "spec.jobTemplate.spec.template.spec.containers[name=run].image"
SETTINGS = objects.config_map("settings")
CLAIM = objects.resource("v1", "PersistentVolumeClaim", "data",
                         spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})


def run_the_line(release, *flags, check=True):
    return release.run_helm("upgrade", "app", "app", "--repo", release.repository.url, *flags, check=check)


@pytest.mark.parametrize("newest", ["0.9.0", "1.0.0"], ids=["older", "published again"])
def test_a_line_that_always_runs_installs_the_newest_chart_whatever_its_version(release, newest):
    release.install(SETTINGS, CLAIM)
    release.create(release.upgrader())
    assert (release.plan().verdict, release.plan()["renderedWith"]) == ("permit", None)

    release.repository.entries.clear()
    release.publish(newest, SETTINGS, files={"templates/001.yaml": ""})
    plan = release.plan()
    assert plan["chart"]["target"] == newest and plan.finding("object-deleted", "data"), plan

    release.delete(release.cron_job)
    release.create(release.upgrader(script=f"{UPGRADE_IF_NEWER} --reuse-values"))
    assert (release.plan().verdict, release.plan()["chart"]["target"]) == ("permit", "1.0.0")
    run_the_line(release, "--reuse-values")
    assert release.live(CLAIM, "metadata.deletionTimestamp")


def test_a_script_that_only_asks_whether_the_versions_differ_installs_an_older_chart(release):
    script = f'[ "$(helm list)" = "$(helm show chart app --repo "$REPO_URL")" ] || {UPGRADE} --reuse-values'
    release.install(SETTINGS, CLAIM)
    release.create(release.upgrader(script=script))
    release.publish("1.0.0", SETTINGS, files={"templates/001.yaml": ""})
    assert release.plan().verdict == "permit"

    release.repository.entries.clear()
    release.publish("0.9.0", SETTINGS, files={"templates/001.yaml": ""})
    plan = release.plan()
    assert plan["settings"]["installs"]["value"] == "different" and plan.finding("object-deleted", "data"), plan

    release.patch(release.cron_job, Put('metadata.annotations["driftgate/installs"]', "newer"))
    assert release.plan().verdict == "permit"


def test_a_chart_that_is_given_by_its_url_is_the_target(release):
    release.install(SETTINGS, CLAIM)
    release.publish("1.1.0", SETTINGS, files={"templates/001.yaml": ""})
    release.publish("1.2.0", SETTINGS, CLAIM)
    url = f"{release.repository.url}/app-1.1.0.tgz"
    release.create(release.upgrader(script=f"helm upgrade app {url} --reuse-values"))

    plan = release.plan()

    assert plan["chart"]["target"] == "1.1.0" and plan.finding("object-deleted", "data"), plan
    release.run_helm("upgrade", "app", url, "--reuse-values")
    assert release.live(CLAIM, "metadata.deletionTimestamp")


def test_a_script_that_is_not_understood_is_unknown_until_the_printed_annotation_is_set(release):
    release.install(SETTINGS, CLAIM)
    release.publish("1.1.0", SETTINGS, files={"templates/001.yaml": ""})
    release.publish("1.2.0", SETTINGS, CLAIM)
    fillings = {"FLAGS": "--reuse-values", "RANGE": "1.2.0", "URL": release.repository.url}
    add = 'helm repo add r "$REPO_URL"; '
    search = 'V=$(helm search repo r/app --versions | {} | awk \'{{print $2}}\'); helm upgrade app r/app --version "$V"'
    write = 'echo "a: 1" >/tmp/v; awk \'BEGIN {{print "a: 2" {}}}\'; ' + UPGRADE + " -f /tmp/v"

    for script, twin in [
        (add + search.format("grep 1.1.0"), add + search.format("sed -n 2p")),
        ('helm pull app --repo "$REPO_URL" --version 1.1.0 --untar; helm upgrade app ./app', UPGRADE),
        (f"log_and_run helm uninstall app; {UPGRADE} -i", f"log_and_run helm uninstall other; {UPGRADE} -i"),
        (write.format('> "/tmp/v"'), write.format("")),
    ]:
        release.create(release.upgrader(script=twin))
        assert release.plan().verdict == "permit", twin
        release.delete(release.cron_job)

        release.create(release.upgrader(script=script))
        command = re.search(r"kubectl (annotate .* '?driftgate/[\w=-]+'?)", release.plan().why_unknown())[1]
        release.kubectl(*shlex.split(re.sub("|".join(fillings), lambda found: fillings[found[0]], command)))
        plan = release.plan()
        assert (plan.verdict, plan["chart"]["target"]) == ("permit", "1.2.0"), script
        release.delete(release.cron_job)


def test_a_subchart_that_alone_is_published_again_is_seen(release):
    def files(template):
        return {"charts/db/Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "1.0.0"},
                "charts/db/templates/claim.yaml": template}
    release.install(SETTINGS, files=files(CLAIM))
    release.create(release.upgrader())
    release.publish("1.0.0", SETTINGS, files=files(""))

    assert [release.reconcile().verdict for _ in range(2)] == ["hold", "hold"]


@pytest.mark.parametrize("taken", [False, True], ids=["free", "name taken"])
def test_install_after_an_uninstall_that_kept_the_history_installs(release, each_helm, taken):
    never_run = edited(objects.job("never-run", parallelism=-1),
                       Put('metadata.annotations["helm.sh/hook"]', "pre-upgrade"))
    release.install(SETTINGS)
    release.run_helm("uninstall", "app", "--keep-history")
    release.publish("1.1.0", SETTINGS, never_run)
    release.create(release.upgrader(script=f"{UPGRADE} -i"))
    if taken:
        release.create(SETTINGS)

    plan = release.plan()

    fails = run_the_line(release, "-i", check=False).returncode != 0
    assert (plan.verdict, bool(plan.findings("upgrade-fails"))) == ("hold" if fails else "permit", fails), plan
    assert fails or [change["change"] for change in plan["changes"]] == ["create"]


@pytest.mark.parametrize("image", ["alpine/helm:{major}", "alpine/helm:latest", "alpine/helm:{major}.99.0"])
def test_another_helm_or_a_floating_tag_is_only_a_note(release, each_helm, image):
    release.install(SETTINGS, release.upgrader(Put(IMAGE, image.format(major=each_helm))))
    release.publish("1.1.0", objects.config_map("settings", mode="slow"), release.cron_job)

    plan = release.plan()

    assert (plan.verdict, plan["renderedWith"]) == ("permit", helm_version(each_helm)), plan
    assert plan["upgrade"]["helm"] == image.format(major=each_helm).split(":")[1]
    assert f"Helm {helm_version(each_helm)} rendered" in " ".join(plan["notes"])


def test_a_flag_that_a_floating_tag_may_lack_is_unknown_until_the_version_is_stated(release):
    release.install(SETTINGS)
    release.create(release.upgrader(Put(IMAGE, "alpine/helm:3"), flags="--reuse-values --take-ownership"))
    release.publish("1.1.0", SETTINGS)
    plan = release.plan()
    assert "3.17" in plan.why_unknown() and len(plan["errors"]) == 1, plan

    release.patch(release.cron_job, Put('metadata.annotations["driftgate/helm-version"]', "3.19.0"))

    assert release.plan().verdict == "permit"


def test_force_under_a_floating_tag_is_unknown_only_for_an_object_with_an_unknown_field(release):
    release.install(SETTINGS)
    release.create(release.upgrader(Put(IMAGE, "alpine/helm:latest"), flags="--reuse-values --force"))
    release.publish("1.1.0", objects.config_map("settings", mode="slow"))
    assert release.plan().verdict == "permit"

    release.publish("1.2.0", {**SETTINGS, "misspelt": 1})
    assert "when it replaces" in release.plan().why_unknown()


def test_a_helm_that_is_too_old_is_named_and_its_refusal_says_how_to_state_another(release):
    release.install(SETTINGS)
    release.create(release.upgrader(Put(IMAGE, "alpine/helm:3.12.0"), flags="--reuse-values --hide-notes"))

    plan = release.plan()

    assert "3.12.0 is not supported" in " ".join(plan["notes"])
    assert "driftgate/helm-version" in plan.finding("upgrade-fails")["remedy"]


@pytest.mark.both_helms
def test_an_image_that_names_no_helm_is_unknown_only_where_the_majors_differ(release, each_helm):
    release.install(SETTINGS, release.upgrader(Put(IMAGE, "registry.example/ops:7")))

    assert release.plan().verdict == "permit" if each_helm == 3 else "server-side" in release.plan().why_unknown()
    assert release.plan("--helm", tool(f"helm{each_helm}")).verdict == "permit"


def test_a_search_whose_last_row_is_another_charts_is_unknown_until_the_version_is_stated(release):
    script = ('helm repo add r "$REPO_URL"; V=$(helm search repo r/app | tail -1 | cut -f2); '
              'helm upgrade app r/app --version $V --reuse-values')
    release.install(SETTINGS)
    release.create(release.upgrader(script=script))
    release.repository.add(release.repository.archive("app", "1.0.0"), "db", "1.0.0")
    assert release.plan().verdict == "permit"

    release.repository.add(release.repository.archive("app", "1.0.0"), "app-crds", "1.0.0")
    why = release.plan().why_unknown()
    assert "app-crds" in why and "driftgate/to=RANGE" in why

    release.kubectl("annotate", "cronjob", "app-auto-upgrade", "driftgate/to=*")
    assert release.plan().verdict == "permit"
