"""Indexes, private repositories and OCI registries. Helm itself says which version is the right one."""

import json

import pytest

from harness import objects
from harness.certificates import self_signed
from harness.charts import pack, write_chart
from harness.edits import Append, Put
from harness.program import driftgate, program
from harness.servers import encode, oci_registry, serving_folder, tls_context
from harness.tools import run

SETTINGS = objects.config_map("settings")
USER, PASSWORD = "reader", "open-sesame-42"
HTPASSWD = "reader:$2b$04$zKIUK3/Gzq4nvEm.cma9WOWFfV966CGN6X9Q/DTjX.9UE3aUpcfrO\n"  # The same password, under bcrypt.
LOGIN = {"DRIFTGATE_REPO_USERNAME": USER, "DRIFTGATE_REPO_PASSWORD": PASSWORD}

UNTIDY_INDEX = """\ufeff# Kept by hand.
entries:
  other:
  - &common {name: app, apiVersion: v2}
  app:
  - {<<: *common, version: '1.2', urls: [app-1.2.tgz]}
  - {name: app, Version: v1.10.0, URLs: ["./app-v1.10.0.tgz"], removed: true}
  - {name: app, version: latest, urls: [nothing.tgz]}
  - {version: 8.0.0, urls: [nothing.tgz]}
  - {name: app, version: 7.0.0, type: plugin, urls: [nothing.tgz]}
  - {name: app, version: 6.0.0, maintainers: [null], urls: [nothing.tgz]}
  - {name: app, version: 2.0.0-rc.9, urls: [app-2.0.0-rc.9.tgz]}
  - {name: app, version: 2.0.0-rc.10, urls: [app-2.0.0-rc.10.tgz]}
  - {name: app, version: 1.9.1+build.5, urls: [app-1.9.1+build.5.tgz]}
  - {name: app, version: 1.9.2-beta, urls: [app-1.9.2-beta.tgz]}
apiVersion: v1
---
not: read
""".replace("\n", "\r\n")


@pytest.fixture
def published(release):
    release.install(SETTINGS)
    release.publish("1.1.0", SETTINGS)
    return release


def target(plan):
    assert plan.verdict == "permit", plan
    assert PASSWORD not in plan.output
    return plan["chart"]["target"]


def test_the_target_is_what_helm_search_and_helm_pull_choose_from_an_untidy_index(release, each_helm):
    release.install(SETTINGS)
    for version in ("1.2", "v1.10.0", "2.0.0-rc.9", "2.0.0-rc.10", "1.9.1+build.5", "1.9.2-beta"):
        release.publish(version, SETTINGS)
    (release.repository.folder / "index.yaml").write_bytes(UNTIDY_INDEX.encode())
    release.env["HOME"] = str(release.folder)
    release.run_helm("repo", "add", "charts", release.repository.url)

    newest = json.loads(release.run_helm("search", "repo", "charts/app", "-o", "json").stdout)[0]["version"]
    assert target(release.plan()) == newest == "v1.10.0"
    for number, wanted in enumerate([">0.0.0-0", "~1.9", "<1.9", ">=1.9.0-0 <1.10", "1.2 - 1.9 || ^3"]):
        folder = release.folder / f"pulled-{number}"
        folder.mkdir()
        release.run_helm("pull", "charts/app", "--version", wanted, "-d", folder)
        assert [file.name for file in folder.iterdir()] == [f"app-{target(release.plan('--to', wanted))}.tgz"], wanted


def test_a_run_with_no_newer_version_downloads_the_index_and_one_archive(release):
    release.install(SETTINGS)
    log = []
    with serving_folder(release.repository.folder, log=log) as url:
        assert target(release.plan("--repo", f"{url}?signature=1")) == "1.0.0"
    assert [path for path, _ in log] == ["/index.yaml?signature=1", "/app-1.0.0.tgz?signature=1"]


def test_a_60_mb_index_is_read_in_little_memory(published):
    entry = "  - {name: big, version: 1.0.0, urls: [big.tgz], description: " + "x" * 3000 + "}\n"
    index = published.repository.folder / "index.yaml"
    index.write_text(index.read_text() + "  big:\n" + entry * 20_000)
    # The limit counts what a process allocates, and not the programs and libraries that it maps.
    limited = run("sh", "-c", 'ulimit -d 40000; exec "$@"', "sh", program(), "chart", "check",
                  published.folder / "1.1.0" / "app", "--repo", published.repository.url, env=published.env)
    assert index.stat().st_size > 60_000_000 and limited.stdout == "CLEAR  app 1.1.0\n"


def test_a_private_repository_takes_its_login_and_ca_from_flags_or_the_environment(published):
    certificate, key = self_signed(published.folder, "repository")
    with serving_folder(published.repository.folder, f"{USER}:{PASSWORD}", tls_context(certificate, key)) as url:
        def plan(*flags, env=None):
            return published.plan("--repo", url, *flags, env=env)

        assert "TLS certificate" in plan(env=LOGIN).why_unknown()
        assert "401" in plan("--ca-file", certificate).why_unknown()
        assert "no password" in plan("--username", USER).why_unknown()
        assert "no certificate" in plan("--ca-file", key).why_unknown()
        assert target(plan(env={**LOGIN, "DRIFTGATE_REPO_CA_FILE": str(certificate)})) == "1.1.0"
        password = published.write("password", PASSWORD + "\n")
        assert target(plan("--ca-file", certificate, "--username", USER, "--password-file", password)) == "1.1.0"


def test_the_login_goes_to_the_repositorys_own_host_only(published):
    log = []
    with serving_folder(published.repository.folder, log=log) as elsewhere:
        published.repository.entries["app"][0]["urls"] = [f"{elsewhere}/app-1.0.0.tgz"]
        published.repository.write_index()
        redirects = {"/app-1.1.0.tgz": f"{elsewhere}/app-1.1.0.tgz"}
        with serving_folder(published.repository.folder, f"{USER}:{PASSWORD}", redirects=redirects) as url:
            assert target(published.plan("--repo", url, env=LOGIN)) == "1.1.0"
    assert log == [("/app-1.1.0.tgz", None), ("/app-1.0.0.tgz", None)]


def test_under_pass_credentials_the_upgraders_login_goes_to_the_host_that_the_index_names(published):
    login = f"{USER}:{PASSWORD}"
    folder = published.repository.folder
    with serving_folder(folder, login) as url, serving_folder(folder, login) as far:
        for entry in published.repository.entries["app"]:
            entry["urls"] = [f"{far}/app-{entry['version']}.tgz"]
        published.repository.write_index()
        for flags in ([], ["--pass-credentials"]):
            line = ["upgrade", "app", "app", "--repo", url, "--username", USER, "--password", PASSWORD, *flags]
            published.create(published.upgrader(script=" ".join(["helm", *line])))
            plan = published.plan()
            assert target(plan) == "1.1.0" if flags else "401" in plan.why_unknown()
            published.delete(published.cron_job)
        published.run_helm(*line)


def test_the_upgraders_own_login_and_ca_are_used_for_its_repository_alone(release):
    certificate, key = self_signed(release.folder, "repository")
    release.create(objects.secret("repo", stringData={"PASSWORD": PASSWORD, "ca.crt": certificate.read_text()}))
    pod = "spec.jobTemplate.spec.template.spec"
    log = []
    with serving_folder(release.repository.folder, f"{USER}:{PASSWORD}", tls_context(certificate, key)) as url:
        release.install(release.upgrader(
            Put(f"{pod}.containers[name=run].env[name=REPO_URL].value", url),
            Append(f"{pod}.containers[name=run].env",
                   {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "repo", "key": "PASSWORD"}}}),
            Put(f"{pod}.volumes", [{"name": "repo", "secret": {"secretName": "repo"}}]),
            Put(f"{pod}.containers[name=run].volumeMounts", [{"name": "repo", "mountPath": "/repo"}]),
            script=f'helm repo add r "$REPO_URL" --username {USER} --password "$PASSWORD" --ca-file /repo/ca.crt\n'
                   "helm upgrade app r/app --reuse-values"))
        release.publish("1.1.0", release.cron_job)
        assert target(release.plan()) == "1.1.0"
    with serving_folder(release.repository.folder, log=log) as other:
        assert target(release.plan("--repo", other)) == "1.1.0"
    assert {login for _, login in log} == {None}


def test_across_namespaces_the_login_goes_to_no_repository_that_a_cron_job_names(release):
    release.name = "across"
    log = []
    with serving_folder(release.repository.folder, log=log) as release.repository.url:
        release.install(release.upgrader())
        plan = driftgate("--plan", "-A", "--release", "across", "-o", "json", env={**release.env, **LOGIN})
    assert target(plan) == "1.0.0" and {login for _, login in log} == {None}


def push(release, registry, version, *flags, template=SETTINGS):
    folder = write_chart(release.folder / "pushed" / version, "app", version, [template])
    archive = pack(folder, "app", release.folder / "pushed.tgz")
    release.run_helm("push", archive, f"oci://{registry}/charts", *flags)


@pytest.mark.both_helms
def test_an_oci_registry_is_read_through_helm(release, each_helm):
    release.install(SETTINGS)
    with oci_registry(release.folder / "registry") as registry:
        chart = ["--chart", f"oci://{registry}/charts/app", "--plain-http"]
        for version in ("1.0.0", "1.1.0", "1.2.0+up1", "2.0.0-rc.1"):
            push(release, registry, version, "--plain-http")

        plan = release.reconcile(*chart)
        assert (plan["chart"]["target"], plan["findings"], plan["skipped"]) == ("1.2.0+up1", [], []), plan
        assert target(release.plan("--repo", f"oci://{registry}/charts", "--plain-http", "--to", "~1.1")) == "1.1.0"
        assert "no version 3.0.0" in release.plan(*chart, "--to", "3.0.0").why_unknown()

        for version in ("1.0.0", "1.2.0+up1"):
            push(release, registry, version, "--plain-http", template=objects.config_map("settings", mode="slow"))
        plan = release.plan(*chart)
        assert plan.verdict == "hold" and plan.finding("version-collision") and plan.finding("version-ships-dark")

        check = ["chart", "check", "--repo", f"oci://{registry}/charts", "--plain-http", "--helm", f"helm{each_helm}"]
        for version, said in [("1.0.0", "next free version is 1.0.1"), ("3.0.0", "not published yet")]:
            folder = write_chart(release.folder / "mine", "app", version, [SETTINGS])
            assert said in driftgate(*check, folder, env=release.env).output


@pytest.mark.both_helms
def test_a_private_registry_takes_the_same_login_and_ca(release, each_helm):
    release.install(SETTINGS)
    certificate, key = self_signed(release.folder, "registry")
    # Helm 3.16 speaks no TLS to a registry on loopback.
    tls, reach = ((certificate, key), ["--ca-file", certificate]) if each_helm == 4 else (None, ["--plain-http"])
    with oci_registry(release.folder / "registry", tls, HTPASSWD) as registry:
        config = release.folder / "login.json"
        config.write_text(json.dumps({"auths": {registry: {"auth": encode(f"{USER}:{PASSWORD}".encode())}}}))
        push(release, registry, "1.1.0", *reach, "--registry-config", config)
        chart = ["--chart", f"oci://{registry}/charts/app", *reach]

        assert target(release.plan(*chart, env=LOGIN)) == "1.1.0"
        assert "cannot pull" in release.plan(*chart).why_unknown()
