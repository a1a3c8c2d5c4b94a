"""A NetworkPolicy patch is judged by the connections that it allows or refuses, not by its text."""

import pytest
import yaml

from harness import objects
from harness.edits import Append, Put, edited
from harness.objects import allow, network_policy
from harness.outage import FIXED_POLICY, OPEN_PROXY, POLICY, install_patched

LINE = "role=worker -> app=results-proxy TCP/8888"
PROXY_PODS = {"podSelector": {"matchLabels": {"app": "results-proxy"}}}
PROXY = edited(objects.deployment("results-proxy"),
               Put(f"{objects.WEB}.ports", [{"name": "results", "containerPort": 8888}]))


def with_rules(*rules):
    return edited(POLICY, *(Append("spec.egress", rule) for rule in rules))


def to_proxy(*ports, peer=PROXY_PODS):
    return {"to": [peer], "ports": list(ports)}


def in_namespace(name):
    return {**PROXY_PODS, "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}}


def selecting(name, labels, **directions):
    return edited(network_policy(name, **directions), Put("spec.podSelector", {"matchLabels": labels}))


def lines(finding):
    return [(connection["change"], connection["text"]) for connection in finding["connections"]]


RESPELLED = {"podSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["results-proxy"]}]}}
FIXES = {
    "respelled": [with_rules(to_proxy({"port": 8888}, peer=RESPELLED))],
    "with the namespace named": [with_rules(to_proxy({"port": 8888}, peer=in_namespace("{{ .Release.Namespace }}")))],
    "split in two": [with_rules(*(to_proxy({"port": 8888}, peer={"podSelector": {
        **PROXY_PODS["podSelector"], "matchExpressions": [{"key": "track", "operator": operator}]}})
        for operator in ("Exists", "DoesNotExist")))],
    "as a port range": [with_rules(to_proxy({"port": 8000, "endPort": 9000}))],
    "by the port's name": [with_rules(to_proxy({"port": "results"})), PROXY],
    "in another policy": [POLICY, selecting("more", {"role": "worker"}, egress=[to_proxy({"port": 8888})])],
    "beside a new policy for other pods": [FIXED_POLICY, selecting("db", {"tier": "db"}, ingress=None)],
}
NEAR_MISSES = {
    "port": [with_rules(to_proxy({"port": 8889}))],
    "protocol": [with_rules(to_proxy({"port": 8888, "protocol": "UDP"}))],
    "namespace": [with_rules(to_proxy({"port": 8888}, peer=in_namespace("elsewhere")))],
    "an address block": [with_rules(to_proxy({"port": 8888}, peer={"ipBlock": {"cidr": "0.0.0.0/0"}}))],
    "an unresolved name": [with_rules(to_proxy({"port": "results"}))],
    "the other end closes": [FIXED_POLICY, selecting("proxy", {"app": "results-proxy"}, ingress=None)],
}


def reaches_proxy(release):
    return release.driftgate("netpol", "check", "--from", f"{release.namespace}:role=worker",
                             "--to", f"{release.namespace}:app=results-proxy", "--port", "TCP/8888").code == 0


@pytest.mark.parametrize("fix", FIXES)
def test_the_story_resumes_when_the_fix_arrives_in_another_form(release, fix):
    install_patched(release)
    assert release.reconcile().switch == ("pause", None)
    release.publish("1.2.0", *FIXES[fix], release.cron_job)

    resumed = release.reconcile()

    assert resumed.switch == ("resume", "driftgate"), resumed
    assert lines(resumed.finding("patch-adopted")) == [("kept-open", LINE)]
    release.upgrade("--reuse-values")
    assert reaches_proxy(release)


@pytest.mark.parametrize("miss", NEAR_MISSES)
def test_the_story_stays_held_when_the_fix_is_not_quite_right(release, miss):
    install_patched(release)
    release.publish("1.2.0", *NEAR_MISSES[miss], release.cron_job)

    finding = release.plan().finding("patch-reverted")

    assert (finding["action"], LINE in finding["summary"]) == ("hold", True), finding
    assert ("could not be resolved" in finding["detail"]) == (miss == "an unresolved name")
    release.upgrade("--reuse-values")
    assert not reaches_proxy(release)


def test_a_partial_loss_names_just_that_part_and_keep_keeps_just_that(release):
    release.install(POLICY)
    release.patch(POLICY, Append("spec.egress", to_proxy({"port": 8888}, {"port": 9999})))
    release.publish("1.1.0", FIXED_POLICY)

    assert lines(release.plan().finding("patch-reverted")) == [("cut", "role=worker -> app=results-proxy TCP/9999")]
    kept, = yaml.safe_load_all(release.driftgate("keep", *release._settings([])).stdout)
    assert kept["spec"] == {"podSelector": {"matchLabels": {"role": "worker"}}, "policyTypes": ["Egress"],
                            "egress": [allow("to", "results-proxy", 9999)]}


def test_applying_what_keep_prints_lifts_the_hold_and_the_connection_outlives_the_upgrade(release):
    install_patched(release)
    assert release.reconcile().verdict == "hold"

    release.kubectl("apply", "-f", "-", stdin=release.driftgate("keep").stdout)

    assert release.reconcile().switch == ("resume", "driftgate")
    assert (release.driftgate("keep").code, release.driftgate("keep").stdout) == (0, "")
    release.upgrade("--reuse-values")
    assert reaches_proxy(release)


def test_a_closed_hole_is_guarded_and_keep_says_why_it_cannot_help(release):
    release.install(FIXED_POLICY, release.upgrader())
    release.patch(POLICY, Put("spec.egress", POLICY["spec"]["egress"]))

    assert lines(release.plan().finding("patch-reverted")) == [("opened", LINE)]
    keep = release.driftgate("keep")
    assert (keep.code, keep.stdout, "only add up" in keep.stderr) == (1, "", True), keep


def test_two_patches_that_back_each_other_up_are_both_guarded(release):
    twin = edited(POLICY, Put("metadata.name", "twin"))
    release.install(POLICY, twin)
    release.patch(POLICY, OPEN_PROXY)
    release.patch(twin, OPEN_PROXY)

    assert len(release.plan().findings("patch-reverted")) == 2


def test_a_server_side_conflict_stays_one_where_the_meaning_is_the_same(release):
    release.helm = 4
    install_patched(release)
    release.publish("1.2.0", *FIXES["respelled"], release.cron_job)

    conflict = release.plan().finding("patch-conflicts")

    assert "Forcing is safe" in conflict["detail"] and "--force-conflicts" in conflict["remedy"]
    assert release.upgrade("--reuse-values", check=False).returncode != 0


def test_what_the_chart_itself_changes_is_a_warning(release):
    release.install(FIXED_POLICY)
    release.publish("1.1.0", with_rules(allow("to", "cache", 6379)))

    plan = release.plan()

    assert plan.verdict == "permit"
    assert lines(plan.finding("flow-cut")) == [("cut", LINE)]
    assert plan.finding("flow-opened")["connections"][0]["ports"] == [{"protocol": "TCP", "port": 6379}]


def test_a_port_that_becomes_its_name_changes_no_connection(release):
    release.install(FIXED_POLICY, objects.deployment("results-proxy"))
    release.publish("1.1.0", *FIXES["by the port's name"])

    assert release.plan().findings("flow-cut", "flow-opened") == []


def test_a_workload_that_changes_its_labels_changes_its_connections(release):
    worker = edited(objects.deployment("worker"), Put("spec.template.metadata.labels.role", "worker"))
    guard = selecting("proxy", {"app": "results-proxy"},
                      ingress=[{"from": [{"podSelector": {"matchLabels": {"role": "worker"}}}]}])
    release.install(guard, worker)
    release.publish("1.1.0", guard, edited(worker, Put("spec.template.metadata.labels.role", "job")))

    assert lines(release.plan().finding("flow-cut")) == [("cut", "role=job -> app=results-proxy all ports")]


@pytest.mark.parametrize("installed, target, expect, action", [
    (FIXED_POLICY, POLICY, "allowed", "hold"), (POLICY, POLICY, "allowed", "warn"),
    (POLICY, FIXED_POLICY, "allowed", None), (POLICY, FIXED_POLICY, "denied", "hold"),
], ids=["cut", "broken already", "mended", "opened"])
def test_a_required_flow_holds_only_where_this_upgrade_breaks_it(release, installed, target, expect, action):
    release.install(installed)
    release.publish("1.1.0", target)
    policy = release.write("policy.yaml", {"flows": [{
        "name": "results", "from": {"labels": {"role": "worker"}}, "to": {"labels": {"app": "results-proxy"}},
        "port": "TCP/8888", "expect": expect}]})

    found = release.plan("--policy", policy).findings("flow-required")

    assert [(finding["action"], LINE in finding["summary"]) for finding in found] == [(action, True)] * bool(action)


@pytest.mark.parametrize("directions, action", [
    ({"egress": [to_proxy({"port": 8888})]}, "hold"),
    ({"egress": [{"ports": [{"port": 5353, "protocol": "UDP"}]}]}, "warn"),
    ({"egress": [to_proxy({"port": "postgres"})]}, "hold"),
    ({"ingress": None}, "warn"),
], ids=["no DNS", "DNS", "a port name", "ingress"])
def test_pods_that_come_under_isolation_hold_only_without_dns(release, directions, action):
    release.install(objects.deployment("web"))
    release.publish("1.1.0", objects.deployment("web"), selecting("web", {"app": "web"}, **directions))

    finding = release.plan().finding("pods-isolated")

    assert (finding["action"], "Deployment web" in finding["detail"]) == (action, True)
    assert "probe" not in str(finding)


def test_policies_that_are_not_modelled_are_listed_as_skipped(release):
    release.cluster.define(objects.cilium_definition())
    foreign = objects.resource("cilium.io/v2", "CiliumNetworkPolicy", "other")
    release.create(foreign)
    install_patched(release)
    release.create(edited(objects.deployment("agent"), Put(f"{objects.POD}.hostNetwork", True)))

    skipped = str(release.plan()["skipped"])

    release.delete(foreign)
    assert "CiliumNetworkPolicy" in skipped and "hostNetwork" in skipped


def flow_policy(release, **destination):
    return release.write("policy.yaml", {"flows": [
        {"from": {"labels": {"role": "worker"}}, "to": destination, "port": "TCP/8888"}]})


def labelled(name, **labels):
    return edited(objects.deployment(name), Put("spec.template.metadata.labels", {"app": name, **labels}))


def test_a_port_name_that_the_upgrade_drops_no_longer_resolves(release):
    release.install(POLICY, PROXY)
    release.patch(POLICY, OPEN_PROXY)
    renamed = edited(PROXY, Put(f"{objects.WEB}.ports", [{"name": "http", "containerPort": 8888}]))
    release.publish("1.1.0", with_rules(to_proxy({"port": "results"})), renamed)

    assert lines(release.plan().finding("patch-reverted")) == [("cut", LINE)]


def test_a_patch_and_a_required_flow_follow_a_workload_to_its_new_labels(release):
    rule = to_proxy({"port": 8888}, peer={"podSelector": {"matchLabels": {"tier": "proxy"}}})
    release.install(POLICY, labelled("proxy", tier="proxy"))
    release.patch(POLICY, Append("spec.egress", rule))
    release.publish("1.1.0", with_rules(rule), labelled("proxy", tier="gateway"))

    plan = release.plan("--policy", flow_policy(release, labels={"tier": "proxy"}))

    assert "new labels of Deployment proxy" in plan.finding("patch-reverted")["detail"]
    assert plan.finding("flow-required")["action"] == "hold"


def test_a_required_flow_that_is_mended_for_one_workload_and_broken_for_another_holds(release):
    proxies = [labelled("a", tier="proxy"), labelled("b", tier="proxy")]
    release.install(with_rules(allow("to", "a", 8888)), *proxies)
    release.publish("1.1.0", with_rules(allow("to", "b", 8888)), *proxies)

    plan = release.plan("--policy", flow_policy(release, labels={"tier": "proxy"}))

    assert plan.finding("flow-required")["action"] == "hold"


def test_a_new_workload_that_never_had_dns_does_not_hold(release):
    release.install(POLICY)
    release.publish("1.1.0", POLICY, objects.deployment("box"), selecting("box", {"app": "box"}, egress=None))

    assert release.plan().finding("pods-isolated")["action"] == "warn"


def test_keep_leaves_out_what_the_chart_cuts_on_purpose(release):
    release.install(with_rules(allow("to", "db", 5432)))
    release.patch(POLICY, Append("spec.egress", {"to": [{"podSelector": {}}]}))
    release.publish("1.1.0", POLICY)

    release.kubectl("apply", "-f", "-", stdin=release.driftgate("keep", *release._settings([])).stdout)

    plan = release.plan()
    assert (plan.verdict, lines(plan.finding("flow-cut"))) == ("permit", [("cut", "role=worker -> app=db TCP/5432")])


def test_a_required_flow_to_another_namespace_goes_by_the_workloads_there(release):
    far = release.cluster.new_namespace()
    release.api.create(labelled("far", tier="x"), far)
    anywhere = {"namespaceSelector": {}, "podSelector": {"matchLabels": {"tier": "x"}}}
    release.install(with_rules(to_proxy({"port": 8888}, peer=anywhere)))
    release.publish("1.1.0", POLICY)

    plan = release.plan("--policy", flow_policy(release, namespace=far, labels={"app": "far"}))

    assert plan.finding("flow-required")["action"] == "hold"


def test_a_required_flow_that_only_reused_values_break_says_so(release):
    def chart(port):
        return yaml.dump(with_rules(to_proxy({"port": "PORT"}))).replace("PORT", port)

    release.install(chart("8888"), values={"port": 80})
    release.publish("1.1.0", chart("{{ .Values.port }}"), values={"port": 8888})

    finding = release.plan("--policy", flow_policy(release, labels={"app": "results-proxy"})).finding("flow-required")

    assert finding["action"] == "hold" and "--reset-then-reuse-values" in finding["remedy"]
