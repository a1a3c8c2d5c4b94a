"""No form of a report says that nothing changes, or that a connection stays, unless that was predicted."""

from harness import objects
from harness.edits import Append, Put, edited
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY
from harness.reports import check_schema
from harness.servers import dead_port
from harness.tools import tool

WEB = objects.deployment("web")
HOOK = edited(objects.deployment("serving"), Put('metadata.annotations["helm.sh/hook"]', "pre-upgrade"))
CILIUM = objects.resource("cilium.io/v2", "CiliumNetworkPolicy", "worker",
                          spec={"endpointSelector": {}, "egress": [{"toEntities": ["cluster"]}]})


def test_no_object_changes_is_said_only_of_a_whole_prediction(release):
    def gaps(*flags):
        own = "--release", release.name, "--helm", tool("helm3"), "--report-dir", release.folder / "report"
        plan = release.driftgate("--plan", *own, *flags, "-o", "json")
        check_schema(plan.report)
        text = release.driftgate("--plan", *own, *flags).stdout
        for form in text, (release.folder / "report" / "report.html").read_text():
            assert ("No object changes" in form) == plan["changesComplete"], form
            assert all(gap in form for gap in plan["notPredicted"])
        assert plan["changes"] == []
        return plan.verdict, None if plan["changesComplete"] else "; ".join(plan["notPredicted"])

    release.install(WEB)
    known = "--chart", release.chart, "--repo", release.repository.url
    assert gaps(*known) == ("permit", None)
    assert gaps() == ("permit", "the next chart version")
    with dead_port() as port:
        assert gaps(*known[:3], f"http://127.0.0.1:{port}") == ("unknown", "the next chart version")

    release.publish("1.1.0", WEB, HOOK)
    assert gaps(*known) == ("permit", "the effects of 1 hook")
    assert gaps(*known, "--no-hooks") == ("permit", None)
    release.publish("1.2.0", edited(WEB, Put("spec.replicas", -1)))
    assert gaps(*known) == ("hold", "what the failing upgrade leaves behind")
    release.publish("1.3.0", '{{ fail "no" }}')
    assert gaps(*known) == ("hold", "")


def test_a_policy_of_cilium_is_judged_as_text_and_no_connection_is_vouched_for(release):
    release.cluster.define(objects.cilium_definition())
    release.install(POLICY, CILIUM, release.upgrader())
    try:
        question = "netpol", "check", "--port", "UDP/53", "--to", "10.0.0.1", "--from"
        assert release.driftgate(*question, f"{release.namespace}:role=worker").stdout.startswith("UNKNOWN")
        assert release.driftgate(*question, "default:role=worker").code == 0

        # The chart takes up a patch in other words, which only the connections can show.
        release.patch(POLICY, OPEN_PROXY)
        reworded = edited(POLICY, Append("spec.egress", {"to": OPEN_PROXY.value["to"]}))
        release.publish("1.1.0", reworded, CILIUM, release.cron_job)
        assert release.plan().finding("patch-adopted")["summary"].endswith("by NetworkPolicies alone")
        assert "nothing to keep" in release.driftgate("keep").stderr

        closed = edited(CILIUM, Put("spec.egress", [{}]))
        release.publish("1.2.0", FIXED_POLICY, closed, release.cron_job)
        plan = release.plan()
        assert "still allows" not in plan.stdout and "CiliumNetworkPolicy worker" in str(plan["notes"])
        assert "nothing to keep" not in release.driftgate("keep").stderr

        to_world = Append("spec.egress", {"toEntities": ["world"]})
        release.patch(CILIUM, to_world)
        assert release.plan().finding("patch-reverted")["object"]["kind"] == "CiliumNetworkPolicy"
        assert release.driftgate("keep").code == 1
        release.publish("1.3.0", FIXED_POLICY, edited(CILIUM, to_world), release.cron_job)
        assert release.plan().verdict == "permit"
    finally:
        release.delete(CILIUM)
