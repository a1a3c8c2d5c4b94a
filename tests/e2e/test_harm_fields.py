"""Fields that the new chart states, and that the upgrade would not leave on the object."""

import pytest

from harness import objects
from harness.edits import covers, field
from harness.harm import (NO_PERMIT, TCP, UDP, about, assert_permit, dns_service, harm, only_hold, printed_policy,
                          way_out, wording)
from harness.tools import wait_until
from test_remedies import type_in


def has_ports(release, ports):
    return covers(release.live(dns_service(), "spec.ports"), ports)


@pytest.mark.parametrize("shipped, target", [([TCP], [TCP, UDP]), ([TCP, UDP], [TCP])], ids=["gains", "loses"])
def test_a_port_number_with_two_protocols_is_merged_wrongly_client_side(release, shipped, target):
    metrics = [{"name": "metrics", "port": 9153}]
    release.install(dns_service(*shipped, *metrics))
    release.publish("1.1.0", dns_service(*target, *metrics))

    finding = only_hold(release.plan(), "field-dropped", dns_service())
    assert NO_PERMIT not in finding["remedy"]
    assert_permit(release.plan("--force"))
    type_in(release, way_out(finding, "helm upgrade", "--force"))
    assert has_ports(release, target + metrics)

    release.run_helm("rollback", release.name, "1", "--force")
    assert has_ports(release, shipped + metrics)
    release.upgrade("--reuse-values")
    assert not has_ports(release, target + metrics)


def test_a_port_number_with_two_protocols_is_no_harm_server_side(release):
    release.helm = 4
    release.install(dns_service(TCP))
    release.publish("1.1.0", dns_service(TCP, UDP))

    assert_permit(release.plan())
    release.upgrade("--reuse-values")
    assert has_ports(release, [TCP, UDP])


def test_a_field_that_the_old_definition_prunes_holds_until_the_charts_definitions_are_applied(release):
    group = f"{release.namespace}.example.test"

    def definition(*fields):
        return objects.widget_definition(group, **{name: {"type": "string"} for name in ("colour", *fields)})

    def knob(*fields):
        """No definition ever has `legacy`."""
        return objects.widget("knob", group, **{name: "set" for name in ("colour", "legacy", *fields)})

    def takes_tls():
        path = f"{release.api.path(knob(), release.namespace)}?dryRun=All"
        return field(release.api.request("PATCH", path, knob("tls"), "application/merge-patch+json"), "spec.tls")

    release.cluster.define(definition())
    release.install(knob(), files={"crds/widgets.yaml": definition()})
    release.publish("1.1.0", knob(), files={"crds/widgets.yaml": definition("tls")})
    unused = assert_permit(release.plan())
    assert about(unused.findings("crd-stale"), "warn") == [harm("crd-stale", definition())], unused
    assert way_out(unused.finding("crd-stale"), "kubectl apply", "1.1.0")

    release.publish("1.2.0", knob("tls"), files={"crds/widgets.yaml": definition("tls")})
    finding = only_hold(release.plan(), "field-dropped", knob())
    assert "tls" in finding["summary"] and "legacy" not in wording(finding)
    assert_permit(release.plan("--policy", printed_policy(release, finding)))

    type_in(release, way_out(finding, "kubectl apply"))
    wait_until(takes_tls, "the server to load the new definition")
    assert assert_permit(release.plan()).findings("crd-stale") == []
    release.upgrade("--reuse-values")
    assert release.live(knob(), "spec") == {"colour": "set", "tls": "set"}

    release.publish("1.3.0", knob("tls", "audit"), files={"crds/widgets.yaml": definition("tls", "audit")})
    only_hold(release.plan(), "field-dropped", knob())
    release.upgrade("--reuse-values")
    assert release.live(knob(), "spec") == {"colour": "set", "tls": "set"}
