"""A webhook that fails closed and is down, where the dry-runs of the release's own objects do not meet it."""

import contextlib

import pytest

from harness import objects
from harness.deployed import GATE, install_gate, may, run_gate, stored_report
from harness.edits import Put, edited
from harness.harm import NEW_IMAGE, assert_permit, pod_refusal
from harness.pods import Pod, run_job
from harness.tools import wait_until
from test_blind_spots import DEPLOYMENT, only_blind_spot
from test_harm_rights import install_gated

pytestmark = pytest.mark.usefixtures("default_account")


@contextlib.contextmanager
def dead_webhook(release, *resources, **selector):
    """Its Service, `mesh`, is headless and has no endpoints, so the server has no address to call."""
    release.create(objects.service("mesh"))
    webhook = release.api.create(objects.resource(
        "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", release.namespace, webhooks=[{
            "name": "dead.example.test", "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 1,
            "clientConfig": {"service": {"namespace": release.namespace, "name": "mesh"}},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": release.namespace}},
            "objectSelector": {"matchLabels": selector},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods", *resources],
                       "operations": ["CREATE"]}]}]))
    try:
        wait_until(lambda: pod_refusal(release, DEPLOYMENT), "the server to call the webhook")
        yield
    finally:
        release.api.delete(webhook)


def test_a_dead_webhook_that_a_hook_would_meet_is_unknown_until_it_is_gone(release):
    release.install(DEPLOYMENT)
    hook = edited(objects.service_account("hook"), Put('metadata.annotations["helm.sh/hook"]', "post-upgrade"))
    release.publish("1.1.0", DEPLOYMENT, hook)

    with dead_webhook(release, "serviceaccounts"):
        assert "failed calling webhook" in only_blind_spot(release.plan(), "upgrade-fails")["detail"]
        assert "failed calling webhook" in release.upgrade(check=False).stderr

    wait_until(lambda: not pod_refusal(release, DEPLOYMENT), "the webhook to go")
    assert_permit(release.plan())


def test_the_chart_as_a_cluster_reader_sees_that_nothing_answers_for_a_webhook_on_pods(release):
    install_gated(release, DEPLOYMENT)
    install_gate(release, clusterReader={"enabled": True})
    wait_until(lambda: may(release, "upgrader", "list", "endpointslices", group="discovery.k8s.io"), "the ClusterRole")
    assert not may(release, "upgrader", "create", "pods")
    release.publish("1.1.0", edited(DEPLOYMENT, NEW_IMAGE))

    with dead_webhook(release, app="web"):
        run_job(release, GATE, Pod.run)
        report = stored_report(release)
        assert report["verdict"] == "unknown" and "has no endpoint that is ready" in str(report["findings"]), report

        endpoints = objects.resource("discovery.k8s.io/v1", "EndpointSlice", "mesh", addressType="IPv4",
                                     endpoints=[{"addresses": ["192.0.2.1"]}])
        release.create(edited(endpoints, Put('metadata.labels["kubernetes.io/service-name"]', "mesh")))
        run_gate(release)
        assert stored_report(release)["verdict"] == "permit"
