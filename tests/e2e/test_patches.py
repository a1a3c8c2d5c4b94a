"""What counts as a patch, how grave it is, and what a finding says about it."""

import re

import pytest

from harness import objects
from harness.edits import Append, Put, edited, field
from harness.objects import WEB
from harness.outage import OPEN_PROXY, POLICY, install_patched
from harness.servers import admission_webhook

pytestmark = pytest.mark.both_helms

SETTINGS = objects.config_map("settings")
DEPLOYMENT = edited(objects.deployment("web"), Put("spec.replicas", 2))
IMAGE = f"{WEB}.image"
DIGEST = "sha256:" + "ab" * 32
REFRESHER = objects.cron_job("refresh", command=["sh", "-c", 'kubectl set image deployment/web web="$PINNED"'])

DEFAULTING_TRAPS = """
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, annotations: {}, creationTimestamp: null}
    spec:
      strategy: {}
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          hostNetwork: false
          nodeSelector: {}
          tolerations: []
          affinity:
          securityContext: {}
          volumes: [{name: scratch, emptyDir: {sizeLimit: 1024Mi}}]
          containers:
            - name: web
              image: registry.example/web
              args: []
              env:
                - {name: EMPTY, value: ""}
                - {name: UNSET}
                - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              ports: [{containerPort: 80}]
              readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
              resources: {limits: {cpu: 1000m, memory: 1000M}, requests: {cpu: 0.5}}
              volumeMounts: [{name: scratch, mountPath: /scratch, readOnly: false}]
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: store}
    spec:
      serviceName: store
      selector: {matchLabels: {app: store}}
      template:
        metadata: {labels: {app: store}}
        spec: {containers: [{name: store, image: "registry.example/store:1"}]}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}
    ---
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: closed}
    spec: {podSelector: {matchLabels: {app: store}}, ingress: []}
    ---
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: open}
    spec: {podSelector: {matchLabels: {app: web}}, ingress: [{from: [], ports: [{port: 80}]}]}
    ---
    apiVersion: v1
    kind: Secret
    metadata: {name: random}
    stringData: {token: "{{ randAlphaNum 24 }}"}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: empty}
    data: {}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: viewers}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects: [{kind: Group, name: viewers}]
    """


@pytest.mark.parametrize("installer, upgrader, flags", [(3, 3, []), (4, 4, []), (3, 4, ["--server-side=true"])])
def test_an_untouched_chart_full_of_defaulting_traps_has_no_patches(release, installer, upgrader, flags):
    release.helm = installer
    release.install(DEFAULTING_TRAPS)
    release.patch(DEPLOYMENT, Put('metadata.annotations["deployment.kubernetes.io/revision"]', "1"),
                  manager="kube-controller-manager")
    release.publish("1.1.0", DEFAULTING_TRAPS)
    release.helm = upgrader

    plan = release.plan(*flags)

    release.upgrade("--reuse-values", *flags)
    assert (plan.verdict, plan.patches()) == ("permit", []), plan


def test_what_a_mutating_webhook_does_on_every_write_is_no_patch(release, each_helm):
    def use_mirror(deployment):
        image = field(deployment, IMAGE).replace("registry.example", "mirror.example")
        return [{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image}]

    with admission_webhook(release.cluster, release.namespace, release.folder, use_mirror):
        release.install(DEPLOYMENT)
        release.publish("1.1.0", DEPLOYMENT)
        plan = release.plan()
        release.upgrade()

    assert release.live(DEPLOYMENT, IMAGE) == "mirror.example/web:1.0"
    assert (plan.verdict, plan.patches()) == ("permit", []), plan


def test_a_patch_holds_although_nothing_newer_is_published(release):
    service, port = objects.service("web"), Put("spec.ports[name=http].targetPort", 8080)
    release.install(edited(service, Put(port.path, 80)))
    release.patch(service, port)

    plan = release.plan()
    without_repository = release.driftgate("--plan", "--release", release.name, "-o", "json")

    release.upgrade()
    assert not port.shows_in(release.live(service))
    assert plan.finding("patch-reverted")["id"] == without_repository.finding("patch-reverted")["id"]
    assert (plan.code, without_repository.code) == (2, 2)


def test_the_leftovers_of_a_failed_revision_are_no_patches(release, each_helm):
    release.install(SETTINGS, DEPLOYMENT)
    release.publish("1.1.0", objects.config_map("settings", mode="slow", extra="new"),
                    edited(DEPLOYMENT, Put("spec.replicas", -1)))
    assert release.upgrade(check=False).returncode != 0
    assert release.live(SETTINGS, "data") == {"mode": "slow", "extra": "new"}
    release.publish("1.2.0", SETTINGS, DEPLOYMENT)

    plan = release.plan()

    release.upgrade()
    assert (plan.verdict, plan.patches(), plan["chart"]["installed"]) == ("permit", [], "1.0.0"), plan


def test_a_missing_job_is_a_patch_unless_its_own_ttl_removed_it(release):
    jobs = [objects.job("expiring", ttlSecondsAfterFinished=60), objects.job("lasting")]
    release.install(*jobs)
    for job in jobs:
        release.delete(job)

    found = release.plan().patches()

    assert [(f["rule"], f["object"]["name"], f["path"]) for f in found] == [("patch-reverted", "lasting", "")]


@pytest.mark.parametrize("manager, action", [("kube-controller-manager", "warn"), ("kubectl", "hold")])
def test_undoing_an_autoscaler_warns_and_undoing_a_person_holds(release, manager, action):
    release.install(DEPLOYMENT)
    release.scale(DEPLOYMENT, 7, manager)

    plan = release.plan()

    release.upgrade()
    assert release.live(DEPLOYMENT, "spec.replicas") == 2
    assert plan.finding("patch-reverted")["action"] == action


@pytest.mark.parametrize("beside, image, action", [
    ([REFRESHER], f"registry.example/web@{DIGEST}", "warn"),
    ([REFRESHER], f"registry.example/fork@{DIGEST}", "hold"),
    ([REFRESHER], "registry.example/web:hotfix", "hold"),
    ([], f"registry.example/web@{DIGEST}", "hold"),
], ids=["digest", "other repository", "tag", "no refresher"])
def test_only_an_image_refreshers_digest_pin_is_a_mere_warning(release, beside, image, action):
    release.install(DEPLOYMENT, *beside)
    release.kubectl("set", "image", "deployment/web", f"web={image}")

    assert release.plan().finding("patch-reverted")["action"] == action


def test_a_finding_says_what_where_who_when_and_what_to_do(release):
    release.install(DEPLOYMENT)
    release.patch(DEPLOYMENT, Put(IMAGE, "registry.example/web:hotfix"), manager="night-shift")
    release.publish("1.1.0", edited(DEPLOYMENT, Put(IMAGE, "registry.example/web:1.1")))

    plan = release.plan()

    finding = plan.finding("patch-reverted")
    written, = (entry["time"] for entry in release.live(DEPLOYMENT, "metadata.managedFields")
                if entry["manager"] == "night-shift")
    assert (plan.report["apiVersion"], plan.report["kind"]) == ("driftgate/v1", "Report")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", plan.report["generatedAt"])
    assert (plan["namespace"], plan["name"], plan["revision"]) == (release.namespace, "app", 1)
    assert plan["chart"] == {"name": "app", "installed": "1.0.0", "target": "1.1.0"}
    assert finding["object"] == {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": release.namespace,
                                 "name": "web"}
    assert finding["path"] == IMAGE
    assert finding["patch"] == {"manager": "night-shift", "time": written}
    assert finding["values"] == {"shipped": "registry.example/web:1.0", "live": "registry.example/web:hotfix",
                                 "after": "registry.example/web:1.1"}
    assert f"driftgate accept {finding['id']}" in finding["remedy"]


def test_each_patch_on_an_object_has_its_own_path_and_fate(release):
    release.install(SETTINGS)
    release.patch(SETTINGS, Put("data.mode", "slow"), Put("metadata.labels.team", "ops"),
                  Put('metadata.annotations["a.b/c"]', "note"))

    assert {finding["path"]: finding["rule"] for finding in release.plan().patches()} == {
        "data.mode": "patch-reverted", "metadata.labels.team": "patch-survives",
        'metadata.annotations["a.b/c"]': "patch-survives"}


def test_the_id_of_a_patch_finding_follows_the_patch_and_not_the_version(release):
    def plan_id():
        return release.plan().finding("patch-reverted")["id"]

    release.install(SETTINGS)
    release.patch(SETTINGS, Put("data.mode", "slow"))
    first = plan_id()
    assert re.fullmatch("[0-9a-f]{8}", first)

    release.publish("1.1.0", SETTINGS, objects.config_map("unrelated"))
    assert plan_id() == first

    release.patch(SETTINGS, Put("data.mode", "slower"))
    assert plan_id() != first


def test_the_id_of_a_patch_finding_follows_what_would_be_lost(release):
    install_patched(release)
    open_database = Append("spec.egress", objects.allow("to", "database", 5432))
    release.patch(POLICY, open_database)
    ids = []

    for version, adopted in [("1.2.0", OPEN_PROXY), ("1.3.0", open_database)]:
        release.publish(version, edited(POLICY, adopted), release.cron_job)
        ids.append(release.plan().finding("patch-reverted")["id"])

    assert ids[0] != ids[1]


@pytest.mark.parametrize("line", ["allow 10.{}.{};\n", "http://{}.{}.test,", "token={}.{},", "{}.prod.{},"])
def test_a_patch_to_a_very_long_text_is_judged(release, line):
    """Work that grows with the square of the length would not end within the default --timeout."""
    before, after = ("".join(line.format(version, number) for number in range(40_000)) for version in (1, 2))
    release.install(objects.config_map("long", text=before), flags=["--set", "stage=prod"])
    release.patch(objects.config_map("long"), Put("data.text", after))

    assert release.plan().finding("patch-reverted")["path"] == "data.text"


def test_an_object_that_is_made_anew_just_as_it_was_has_no_patch(release, each_helm):
    shipped = [objects.deployment("web"), objects.service("web"), objects.cron_job("task")]
    release.install(*shipped)
    release.kubectl("replace", "--force", "--cascade=background", "--validate=false", "-f", "-",
                    stdin=release.kubectl("get", "deployments,services,cronjobs", "-o", "yaml").stdout)

    assert release.plan().patches() == []
